#!/usr/bin/env bash
# Readies the runner for labctl's sandbox. Where it cannot, labctl falls back to Docker, or says what is missing.
set -euo pipefail

warn() { echo "::warning title=labctl::$1"; }

setting=kernel.apparmor_restrict_unprivileged_userns
if [[ $(sysctl -n "$setting" 2>/dev/null) == 1 ]]; then
  sudo -n sysctl -w "$setting=0" ||
    warn "AppArmor restricts user namespaces, and this runner has no sudo. Set $setting=0 on it."
fi

if ! command -v newuidmap >/dev/null; then
  { sudo -n apt-get update -q && sudo -n apt-get install -qy uidmap; } ||
    warn "Labs whose nodes have users need newuidmap. Install uidmap on this runner."
fi
