svc_tier: group
