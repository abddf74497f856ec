svc_limits_extra:
  memory: 1024
