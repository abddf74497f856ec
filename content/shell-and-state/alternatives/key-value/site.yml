- hosts: web
  become: yes
  tasks:
  - file: path=/srv/app state=directory mode=755
  - copy: dest=/srv/app/app.conf content="workers 4\n" mode=644
