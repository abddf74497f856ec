svc_limits_base:
  cpu: 1
  memory: 256
svc_limits_extra: {}
svc_limits: "{{ svc_limits_base | ansible.builtin.combine(svc_limits_extra) }}"
