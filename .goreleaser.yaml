version: 2
project_name: labctl

before:
  hooks:
    - scripts/prepare-release

builds:
  - id: linux
    <<: &build
      main: ./cmd/labctl
      env: [CGO_ENABLED=0]
      flags: [-trimpath]
      ldflags: ["-s -X labctl/internal/base/version.release={{ .Version }}"]
      goarch: [amd64, arm64]
      mod_timestamp: "{{ .CommitTimestamp }}"
    goos: [linux]
    hooks:
      # Nodes are Linux, so the other archives and the image carry this binary too.
      post: cp {{ .Path }} build/labctl-linux-{{ .Arch }}
  - id: desktop
    <<: *build
    goos: [darwin, windows]

archives:
  - id: linux
    ids: [linux]
    files:
      - LICENSE
      - README*.md
      - docs/*
      - &licences { src: build/THIRD_PARTY_LICENSES, strip_parent: true }
      - &completions { src: build/completions/*, dst: completions, strip_parent: true }
  - id: desktop
    ids: [desktop]
    format_overrides:
      - { goos: windows, formats: [zip] }
    files:
      - LICENSE
      - README*.md
      - docs/*
      - *licences
      - *completions
      - { src: "build/labctl-linux-{{ .Arch }}", strip_parent: true }

nfpms:
  - ids: [linux]
    formats: [deb]
    maintainer: '{{ envOrDefault "DEB_MAINTAINER" "labctl maintainers" }}'
    description: Hands-on Ansible and OpenTofu labs that grade themselves
    license: Apache-2.0
    section: education
    recommends: [uidmap]
    scripts: { postinstall: packaging/postinstall, postremove: packaging/postremove }
    contents:
      - { src: packaging/apparmor-profile, dst: /usr/share/labctl/apparmor-profile }
      - { src: build/completions/labctl.bash, dst: /usr/share/bash-completion/completions/labctl }
      - { src: build/completions/labctl.zsh, dst: /usr/share/zsh/vendor-completions/_labctl }
      - { src: build/completions/labctl.fish, dst: /usr/share/fish/vendor_completions.d/labctl.fish }
      - { src: LICENSE, dst: /usr/share/doc/labctl/copyright }
      - { src: build/THIRD_PARTY_LICENSES, dst: /usr/share/doc/labctl/THIRD_PARTY_LICENSES }
      - { src: docs/*, dst: /usr/share/doc/labctl/ }

checksum:
  name_template: checksums.txt

release:
  draft: true
