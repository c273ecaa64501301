# Copy this file to .github/workflows/, and name your command in place of cmd/app.
# Every week it records a server, and proposes the blended profile in a pull request.
name: pgo-record

on:
  schedule:
    - cron: "17 14 * * 2" # at an hour when the server is busy
  workflow_dispatch:

permissions:
  contents: write
  pull-requests: write

jobs:
  record:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # The server runs an earlier commit.
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: GOTOOLCHAIN=auto go install github.com/pgorefresh/pgorefresh/cmd/pgorefresh@latest # pin a version
      - name: Record
        env:
          URL: ${{ vars.PPROF_URL }}
          TOKEN: ${{ secrets.PPROF_TOKEN }}
        run: |
          pgorefresh record -url "$URL" -header "Authorization: Bearer $TOKEN" ./cmd/app
      - name: Propose the profile
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          pgorefresh diff -C cmd/app -markdown "$RUNNER_TEMP/diff.md"
          git switch -c "pgo-$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT" # A re-run keeps its ID.
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          git add cmd/app/default.pgo
          git commit -m 'Add a recording to default.pgo'
          git push --set-upstream origin HEAD
          gh pr create --title 'Add a recording to default.pgo' --body-file "$RUNNER_TEMP/diff.md"
