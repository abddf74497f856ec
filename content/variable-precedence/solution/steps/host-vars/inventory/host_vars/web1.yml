svc_tier: host
