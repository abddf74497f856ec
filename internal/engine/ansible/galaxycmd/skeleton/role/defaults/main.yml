---
# defaults file for NAME
