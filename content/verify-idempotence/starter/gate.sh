#!/bin/bash
# Usage: ./gate.sh PLAYBOOK. Exits with 0 only if the playbook is idempotent.
