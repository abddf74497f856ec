- hosts: web
  become: true
  roles: [website]
