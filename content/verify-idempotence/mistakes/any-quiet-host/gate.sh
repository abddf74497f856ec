#!/bin/bash
# Usage: ./gate.sh PLAYBOOK. Exits with 0 only if the playbook is idempotent.
ansible-playbook "$1" && ansible-playbook "$1" | grep "changed=0.*failed=0"
