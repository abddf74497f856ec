#!/bin/bash
set -euo pipefail
cd "$(dirname "$0")/.."
now=$(mktemp)
ansible-inventory -i sources/site.ini -i sources/migration.ini --graph > "$now"
cmp "$now" ci/graph.txt
