svc_limits_base:
  cpu: 1
  memory: 256
svc_limits: "{{ svc_limits_base | combine({'memory': 1024} if 'web' in group_names else {}) }}"
