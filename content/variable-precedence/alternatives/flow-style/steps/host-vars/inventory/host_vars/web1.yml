{svc_tier: "host"}
