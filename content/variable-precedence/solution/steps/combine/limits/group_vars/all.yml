svc_limits_base:
  cpu: 1
  memory: 256
svc_limits: "{{ svc_limits_base | combine(svc_limits_extra | default({})) }}"
