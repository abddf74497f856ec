svc_limits:
  memory: 1024
