name: pgorefresh
description: Check a Go program's default.pgo against today's code, or carry it there. Go must be set up first.
branding:
  icon: refresh-cw
  color: blue

inputs:
  command:
    description: >-
      check fails if the profile is too stale. refresh rewrites default.pgo.
      release writes the refreshed profiles outside the work tree.
      verify asks the compiler what a refresh changes.
      bench measures the CPU time that each profile saves.
      diff shows how the profiles differ from those of base.
    default: check
  packages:
    description: Main packages, separated by spaces. By default "." if that is one, else "./...". bench takes one, and diff none.
    default: ""
  working-directory:
    description: The folder to run in.
    default: .
  max-stale:
    description: For check, the percentage of the profile that may be on calls which a refresh brings back and the compiler can optimize.
    default: ""
  max-lost:
    description: For check, the percentage of the profile that may be on such calls that are lost for good.
    default: ""
  require:
    description: For check, "true" fails if one of the main packages has no default.pgo.
    default: ""
  bench:
    description: For bench, a regular expression for the benchmarks to run.
    default: ""
  args:
    description: For bench without benchmarks, the program's arguments, separated by white space.
    default: ""
  budget:
    description: For bench, how long to measure, as in 90s.
    default: ""
  base:
    description: For diff, the commit, branch or tag to compare with. It is fetched if the checkout lacks it. By default it is what the pull request is merged into.
    default: ""
  html:
    description: A file to write the HTML report to. The report holds source code.
    default: ""
  flags:
    description: Further flags, separated by white space. Quotes and patterns are not interpreted.
    default: ""

outputs:
  profile:
    description: For release of one package, the refreshed profile's path, to give to go build -pgo.
    value: ${{ steps.run.outputs.profile }}
  profiles:
    description: For release, the folder with a profile for each package, such as cmd/app/default.pgo.
    value: ${{ steps.run.outputs.profiles }}

runs:
  using: composite
  steps:
    - name: Build pgorefresh
      shell: bash
      # The job's settings are for its own program, which may be for another platform or a newer
      # processor. Only those apply here that say which Go to use, and where modules and caches are.
      run: |
        for name in GOTOOLCHAIN GOPROXY GONOPROXY GOSUMDB GONOSUMDB GOINSECURE GOAUTH GOMODCACHE GOCACHE; do
          export "$name=$(go env "$name")"
        done
        # A project may use an older Go than pgorefresh needs.
        if [[ $GOTOOLCHAIN != *auto && $GOTOOLCHAIN != *path ]]; then GOTOOLCHAIN+=+auto; fi
        unset GOOS GOARCH GOAMD64 GOARM64 GOARM GO386 GOPPC64 GORISCV64 GOEXPERIMENT GOFIPS140 GOFLAGS
        export GOENV=off GOWORK=off CGO_ENABLED=0
        go build -C "$GITHUB_ACTION_PATH" -trimpath -buildvcs=false -o "$RUNNER_TEMP/pgorefresh-bin/" ./cmd/pgorefresh
    - name: Run pgorefresh
      id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs reach the script as data. Written into it, they would be code.
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_PACKAGES: ${{ inputs.packages }}
        INPUT_MAX_STALE: ${{ inputs.max-stale }}
        INPUT_MAX_LOST: ${{ inputs.max-lost }}
        INPUT_BENCH: ${{ inputs.bench }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_BUDGET: ${{ inputs.budget }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_REQUIRE: ${{ inputs.require }}
        EVENT_BASE: ${{ github.event.pull_request.base.sha }}
        INPUT_HTML: ${{ inputs.html }}
        INPUT_FLAGS: ${{ inputs.flags }}
      run: |
        case $INPUT_COMMAND in
          check | refresh | verify | bench) args=("$INPUT_COMMAND") ;;
          release)
            # Without -trimpath, go build stamps this path into the executable, so it is the same in every run.
            n=1
            while [[ -e $RUNNER_TEMP/pgorefresh-$n ]]; do n=$((n + 1)); done
            profiles=$RUNNER_TEMP/pgorefresh-$n
            mkdir "$profiles"
            args=(refresh -o "$profiles/")
            ;;
          diff)
            # A pull request is checked out as a merge. Its first parent is what it was merged into, and the event's base can be older.
            if [[ -z $INPUT_BASE && $GITHUB_REF == refs/pull/*/merge && $(git cat-file commit HEAD | sed -n 3p) == parent* ]]; then
              INPUT_BASE=$(git cat-file commit HEAD | sed -n '2s/^parent //p')
            fi
            INPUT_BASE=${INPUT_BASE:-$EVENT_BASE}
            if [[ -z $INPUT_BASE || -n $INPUT_PACKAGES ]]; then
              echo "::error::pgorefresh: diff needs a pull request or a base, and takes a working-directory in place of packages"
              exit 2
            fi
            if ! base=$(git rev-parse --quiet --verify --end-of-options "$INPUT_BASE^{commit}"); then
              fetch=(fetch --quiet --no-tags)
              if [[ $(git rev-parse --is-shallow-repository) == true ]]; then fetch+=(--depth=1); fi
              git "${fetch[@]}" --end-of-options origin "$INPUT_BASE"
              base=$(git rev-parse 'FETCH_HEAD^{commit}')
            fi
            args=(diff "$(git rev-parse --short=12 "$base")")
            ;;
          *)
            echo "::error::pgorefresh: command must be check, refresh, release, verify, bench or diff"
            exit 2
            ;;
        esac
        if [[ -n $INPUT_MAX_STALE && $INPUT_COMMAND == check ]]; then args+=(-max-stale "$INPUT_MAX_STALE"); fi
        if [[ -n $INPUT_MAX_LOST && $INPUT_COMMAND == check ]]; then args+=(-max-lost "$INPUT_MAX_LOST"); fi
        if [[ $INPUT_REQUIRE == true && $INPUT_COMMAND == check ]]; then args+=(-require); fi
        if [[ -n $INPUT_BENCH ]]; then args+=(-bench "$INPUT_BENCH"); fi
        if [[ -n $INPUT_BUDGET ]]; then args+=(-budget "$INPUT_BUDGET"); fi
        if [[ -n $INPUT_HTML ]]; then args+=(-html "$INPUT_HTML"); fi
        set -f # the last three are split into words, but not matched against files
        "$RUNNER_TEMP/pgorefresh-bin/pgorefresh" "${args[@]}" -markdown "$GITHUB_STEP_SUMMARY" $INPUT_FLAGS $INPUT_PACKAGES ${INPUT_ARGS:+-- $INPUT_ARGS}
        if [[ $INPUT_COMMAND == release ]]; then
          echo "profiles=$profiles" >>"$GITHUB_OUTPUT"
          written=$(find "$profiles" -name default.pgo)
          if [[ $written != *$'\n'* ]]; then echo "profile=$written" >>"$GITHUB_OUTPUT"; fi
        fi
