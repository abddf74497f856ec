- name: Run the notes board
  hosts: web
  gather_facts: false
  become: true

  tasks: []

  handlers: []
