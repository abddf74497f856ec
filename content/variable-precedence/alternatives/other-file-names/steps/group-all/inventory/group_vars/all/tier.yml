---
svc_tier: all
