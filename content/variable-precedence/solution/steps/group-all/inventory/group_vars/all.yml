svc_tier: all
