- id: pgorefresh
  name: refresh default.pgo
  description: Carry each default.pgo to today's code.
  entry: pgorefresh
  language: golang
  always_run: true # The framework would not run it for a commit that only deletes files.
  pass_filenames: false

- id: pgorefresh-check
  name: check default.pgo
  description: Fail if a default.pgo is too stale.
  entry: pgorefresh check
  language: golang
  always_run: true # The framework would not run it for a commit that only deletes files.
  pass_filenames: false
