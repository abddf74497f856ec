#!/bin/sh
set -e
log=$(mktemp)
ansible-playbook "$1"
ansible-playbook "$1" > "$log"
cat "$log"
awk '/^PLAY RECAP/ { recap = 1 }
  recap && /changed=/ { hosts++; if ($4 != "changed=0") changed++ }
  END { exit !(hosts && !changed) }' "$log"
