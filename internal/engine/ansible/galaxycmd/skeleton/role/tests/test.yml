---
- hosts: localhost
  remote_user: root
  roles:
    - NAME
