- name: A web server
  hosts: web
  tasks:
