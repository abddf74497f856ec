- name: Exactly one port
  hosts: web
  gather_facts: false
  become: true

  tasks: []
