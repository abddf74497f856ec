---
# tasks file for NAME
