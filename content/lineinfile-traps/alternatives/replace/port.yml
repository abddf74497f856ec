- hosts: web
  become: yes
  tasks:
  - lineinfile: dest=/etc/server.conf regexp='^#?Port [0-9]+$' line='Port {{ port }}'
