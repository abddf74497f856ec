- block:
  - {name: Measure svc_tier, debug: var=svc_tier, vars: {svc_tier: task}}
  vars: {svc_tier: block}
