- id: bee-team-prove
  name: bee-team prove
  description: Shows that the suite loses nothing by the change, and lists the parts that no test notices.
  # A script, so that the project's own Python stays first on PATH for its tests.
  language: script
  entry: bin/bee-team prove
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  require_serial: true
