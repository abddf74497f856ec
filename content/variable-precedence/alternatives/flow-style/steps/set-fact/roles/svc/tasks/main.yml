- set_fact: svc_tier=set-fact
- block:
  - {name: Measure svc_tier, debug: var=svc_tier, vars: {svc_tier: task}}
  vars: {svc_tier: block}
