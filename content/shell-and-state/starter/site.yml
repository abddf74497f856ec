- name: Set up the app
  hosts: web
  gather_facts: false
  become: true

  tasks: []
