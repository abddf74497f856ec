- hosts: web
  gather_facts: false
  become: yes
  tasks:
    - file: path=/srv/www state=directory
    - lineinfile: path=/srv/www/index.html line="@@greeting@@" create=yes
