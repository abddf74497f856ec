{svc_tier: "all"}
