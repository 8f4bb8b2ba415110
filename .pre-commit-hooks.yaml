- id: bee-team-prove
  name: bee-team prove
  description: Shows that the suite loses nothing by the change, and lists the parts that no test notices.
  # A script, so that the project's own Python stays first on PATH for its tests.
  language: script
  entry: bin/bee-team prove
  stages: [pre-push]
  minimum_pre_commit_version: 3.2.0
  # Without this, pre-commit would hide the untested parts of a change that passes.
  verbose: true
  always_run: true
  pass_filenames: false
  require_serial: true
