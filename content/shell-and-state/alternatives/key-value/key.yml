- hosts: web
  become: yes
  tasks:
  - shell: /opt/tools/make-key /etc/app.key.new && mv /etc/app.key.new /etc/app.key creates=/etc/app.key
