- hosts: web
  become: yes
  tasks:
  - template: src=app.conf.j2 dest={{ ansible_local.app.paths.conf_dir }}/app.conf
