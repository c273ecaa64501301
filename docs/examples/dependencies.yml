# Copy this file to .github/workflows/. It commits the refreshed profiles to the branches of Dependabot and Renovate.
name: pgo-dependencies

on:
  pull_request:
    paths: ["**/go.mod"]

permissions:
  contents: write

jobs:
  refresh:
    if: >-
      github.event.pull_request.head.repo.full_name == github.repository &&
      contains(fromJSON('["dependabot[bot]", "renovate[bot]"]'), github.event.pull_request.user.login)
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.head_ref }}
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: pgorefresh/pgorefresh@main # pin a commit
        with:
          command: refresh
      - name: Commit the profiles
        run: |
          git add --update -- ':(glob)**/default.pgo'
          if git diff --cached --quiet; then exit 0; fi
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          git commit -m 'Refresh default.pgo' -m '[dependabot skip]'
          git push
