#!/bin/sh
cat <<'JSON'
{
  "web": {"hosts": ["vm1", "vm2"]},
  "_meta": {"hostvars": {"vm1": {"zone": "east"}}}
}
JSON
