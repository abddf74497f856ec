---
svc_tier: role-defaults
