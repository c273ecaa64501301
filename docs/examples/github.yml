# Copy this file to .github/workflows/pgo.yml, and name your command in place of ./cmd/app.
name: pgo

on:
  pull_request:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  check:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: pgorefresh/pgorefresh@main # pin a commit
        with:
          command: diff
      - uses: pgorefresh/pgorefresh@main # pin a commit
        with:
          command: check

  release:
    if: github.ref_type == 'tag'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: pgorefresh/pgorefresh@main # pin a commit
        id: pgo
        with:
          command: release
          packages: ./cmd/app
      - run: go build -trimpath -pgo="$PROFILE" -o "$RUNNER_TEMP/app" ./cmd/app
        env:
          PROFILE: ${{ steps.pgo.outputs.profile }}
      - uses: actions/upload-artifact@v4
        with:
          name: app
          path: ${{ runner.temp }}/app
