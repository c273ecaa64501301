- id: pgorefresh
  name: refresh default.pgo
  description: Carry each default.pgo to today's code.
  entry: pgorefresh
  language: golang
  files: (\.go|go\.mod|default\.pgo)$
  pass_filenames: false

- id: pgorefresh-check
  name: check default.pgo
  description: Fail if a default.pgo is too stale.
  entry: pgorefresh check
  language: golang
  files: (\.go|go\.mod|default\.pgo)$
  pass_filenames: false
