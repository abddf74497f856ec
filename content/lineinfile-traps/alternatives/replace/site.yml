- hosts: web
  become: yes
  tasks:
  - copy: dest=/etc/server.conf content="Port 2200\nPortRange 1-1024\nLogLevel info\n"
