#!/usr/bin/env bash
# Names the cache of what `labctl prepare` fetches. The key changes with all that the images are made from.
set -euo pipefail

source=$GITHUB_ACTION_PATH/../../..
digest=$(
  {
    echo "$INPUT_LAB $INPUT_ENGINE ${LABCTL_IMAGE:-}"
    cat "$source"/internal/node/image/scripts/*
    for folder in "$source/content" "$INPUT_LAB"; do
      if [[ -d $folder ]]; then
        (cd "$folder" && find . \( -name lab.toml -o -name lab.lock -o -name '*course.toml' \) -print0 | LC_ALL=C sort -z | xargs -0r sha256sum)
      fi
    done
  } | sha256sum
)
cache=${LABCTL_CACHE:-$RUNNER_TEMP/labctl-cache}
echo "LABCTL_CACHE=$cache" >>"$GITHUB_ENV"
printf 'key=labctl-%s-%s\npath=%s/images\n' "$RUNNER_ARCH" "${digest:0:32}" "$cache" >>"$GITHUB_OUTPUT"
