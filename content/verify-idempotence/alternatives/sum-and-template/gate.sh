#!/bin/bash
for run in 1 2; do
  output=$(ansible-playbook "$@" 2>&1) || { echo "run $run failed" >&2; exit 2; }
done
mapfile -t counts < <(sed -n '/^PLAY RECAP/,$s/.* changed=\([0-9]*\) .*/\1/p' <<< "$output")
((${#counts[@]})) || exit 3
total=0
for count in "${counts[@]}"; do ((total += count)); done
exit $((total > 0 ? 4 : 0))
