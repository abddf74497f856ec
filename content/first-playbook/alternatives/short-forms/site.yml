---
- hosts: all
  gather_facts: no
  tasks:
  - firewalld: port=80/tcp state=enabled permanent=yes immediate=yes
  - apt: pkg=nginx-light update_cache=yes cache_valid_time=3600
  - systemd: name=nginx.service state=started enabled=yes
  - copy: content="@@code@@" dest=/var/www/html/index.html
