{svc_tier: "role-vars"}
