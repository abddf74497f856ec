#!/usr/bin/env bash
# Names labctl's cache of prepared images, and a key that changes with all that they are made from.
set -euo pipefail

recipes() {
  echo "$INPUT_LAB ${LABCTL_IMAGE:-}"
  cat "$SOURCE"/internal/node/image/scripts/*
  for folder in "$SOURCE/content" "$INPUT_LAB"; do
    if [[ -d $folder ]]; then find "$folder" -name lab.toml -print0 -o -name lab.lock -print0 | sort -z | xargs -0r cat; fi
  done
}

echo "path=${LABCTL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/labctl}/images"
echo "key=labctl-images-$RUNNER_ARCH-$(recipes | sha256sum | cut -c1-32)"
