- hosts: web
  become: yes
  tasks:
  - replace: path=/etc/server.conf regexp='^Port (?!2200$).*\n' replace=''
  - lineinfile: path=/etc/server.conf line='Port 2200' insertbefore=BOF
