#!/bin/bash
jq -n '["vm1", "vm2"] | {web: ., _meta: {hostvars: (map({(.): {zone: "east"}}) | add)}}'
