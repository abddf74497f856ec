{svc_tier: "group"}
