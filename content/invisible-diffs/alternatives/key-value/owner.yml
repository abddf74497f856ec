- hosts: web
  become: yes
  tasks:
  - file: path=/srv/site state=directory owner=root group=root mode=755
  - copy: content="hello\n" dest=/srv/site/index.html owner=www-data mode=644
