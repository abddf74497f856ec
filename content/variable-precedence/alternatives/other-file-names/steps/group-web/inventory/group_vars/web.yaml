---
svc_tier: group
