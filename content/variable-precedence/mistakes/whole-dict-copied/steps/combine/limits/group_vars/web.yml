svc_limits:
  cpu: 1
  memory: 1024
