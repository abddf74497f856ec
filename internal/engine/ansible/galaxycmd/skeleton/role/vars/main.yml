---
# vars file for NAME
