- hosts: web
  become: yes
  tasks:
  - lineinfile: path=/etc/region regexp=. line=eu-west create=yes
