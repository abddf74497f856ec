#!/bin/bash
# Usage: ./gate.sh PLAYBOOK. Exits with 0 only if the playbook is idempotent.
set -e
ansible-playbook "$1"
second=$(ansible-playbook "$1")
echo "$second"
recap=$(sed -n '/^PLAY RECAP/,$p' <<< "$second")
grep -q 'changed=0' <<< "$recap"
if grep -q 'changed=1 ' <<< "$recap"; then exit 1; fi
