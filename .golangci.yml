version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, nolintlint, unconvert, usestdlibvars, wastedassign]
  settings:
    # Imports go one way, as docs/architecture.md shows. Tests, internal/testing and cmd may import anything.
    depguard:
      rules:
        base:
          list-mode: lax
          files: ["${base-path}/internal/base/**", "!$test"]
          allow: [labctl/internal/base]
          deny: &ours [{pkg: labctl/, desc: this import goes against the layers in docs/architecture.md}]
        protocol:
          list-mode: lax
          files: ["${base-path}/internal/protocol/**", "!$test"]
          allow: [labctl/internal/protocol, labctl/internal/base]
          deny: *ours
        engine:
          list-mode: lax
          files: ["${base-path}/internal/engine/**", "!$test"]
          allow: [labctl/internal/engine, labctl/internal/base, labctl/internal/protocol]
          deny: *ours
        node:
          list-mode: lax
          files: ["${base-path}/internal/node/**", "!$test"]
          allow: [labctl/internal/node, labctl/internal/base, labctl/internal/protocol, labctl/internal/engine, labctl/internal/lab/explain]
          deny: *ours
        lab:
          list-mode: lax
          files: ["${base-path}/internal/lab/**", "!$test"]
          allow: [labctl/internal/lab/, labctl/internal/base, labctl/internal/protocol, labctl/internal/engine/ansible/hostpattern, labctl/labs]
          deny: *ours
        labs:
          list-mode: lax
          files: ["${base-path}/labs/**", "${base-path}/content/**", "!$test"]
          allow: [labctl/labs, labctl/content, labctl/internal/base, labctl/internal/protocol, labctl/internal/lab/]
          deny: *ours
        runner:
          list-mode: lax
          files: ["${base-path}/runner/**", "!$test"]
          allow: [labctl/runner, labctl/internal/base, labctl/internal/protocol, labctl/internal/engine, labctl/internal/node, labctl/internal/lab/, labctl/labs]
          deny: *ours
        grader:
          list-mode: lax
          files: ["${base-path}/grader/**", "!$test"]
          allow: [labctl/grader, labctl/internal/base, labctl/internal/protocol, labctl/internal/lab/, labctl/internal/class/roster, labctl/internal/class/submission, labctl/labs, labctl/runner]
          deny: *ours
        learn:
          list-mode: lax
          files: ["${base-path}/internal/learn/**", "!$test"]
          allow: [labctl/internal/learn, labctl/internal/base, labctl/internal/protocol, labctl/internal/lab/, labctl/internal/engine/realtools, labctl/internal/engine/ansible/manual, labctl/internal/node/image, labctl/labs, labctl/runner, labctl/grader]
          deny: *ours
        class:
          list-mode: lax
          files: ["${base-path}/internal/class/**", "!$test"]
          allow: [labctl/internal/class, labctl/internal/base, labctl/internal/protocol, labctl/internal/lab/, labctl/internal/learn/workspace, labctl/labs, labctl/runner, labctl/grader]
          deny: *ours
        author:
          list-mode: lax
          files: ["${base-path}/internal/author/**", "!$test"]
          allow: [labctl/internal/author, labctl/internal/base, labctl/internal/protocol, labctl/internal/lab/, labctl/labs, labctl/runner, labctl/grader]
          deny: *ours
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
