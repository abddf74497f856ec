- hosts: web
  become: yes
  tasks:
  - copy: content="Managed by Ansible\n" dest=/etc/motd
  - copy: content="weekly\n" dest=/etc/rotate.conf
