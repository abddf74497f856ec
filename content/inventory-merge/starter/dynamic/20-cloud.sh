#!/bin/sh
# Stands in for a cloud's API. Report vm1 and vm2 in the group web, both with zone=east.
cat <<'JSON'
{
  "web": {"hosts": []},
  "_meta": {"hostvars": {}}
}
JSON
