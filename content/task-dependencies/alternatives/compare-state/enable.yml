- hosts: web
  become: yes
  tasks:
  - copy: content="root /srv/site\n" dest=/etc/app/site.conf
  - file: src=site.conf dest=/etc/app/enabled.conf state=link
