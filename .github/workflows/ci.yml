name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          # go.mod names the oldest Go that will do, which lacks later security fixes.
          go-version: 1.26.x
          check-latest: true
      - uses: mamba-org/setup-micromamba@v2
      - name: Allow user namespaces, and make the node images
        run: |
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          docker pull debian:bookworm-slim
          docker build -t labctl-test:tools internal/testing/conformance/systems
          docker build -t labctl-test:dnf5 -f internal/testing/conformance/systems/Dockerfile.dnf5 internal/testing/conformance/systems
      - name: Install the tools and run every check
        run: |
          git config --global --add safe.directory "$PWD"
          sudo --preserve-env=HOME env "PATH=$PATH" LABCTL_IMAGE=debian:bookworm-slim bash -c 'source scripts/install-test-tools && scripts/check'
