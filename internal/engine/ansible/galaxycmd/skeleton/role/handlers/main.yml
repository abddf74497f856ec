---
# handlers file for NAME
