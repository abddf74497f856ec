version: "2"
linters:
  default: standard
  enable: [errorlint, nolintlint, unconvert, usestdlibvars, wastedassign]
  settings:
    errcheck:
      # A terminal that has gone away is not something a command can act on.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    staticcheck:
      # Errors shown to learners are whole sentences, with a capital and a full stop.
      checks: [all, -ST1005, -QF1001, -QF1008, -ST1003, -ST1020, -ST1021, -ST1022]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
