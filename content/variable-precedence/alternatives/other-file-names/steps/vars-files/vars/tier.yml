---
svc_tier: vars-files
