- name: Set the message of the day
  hosts: web
  gather_facts: false
  become: true

  tasks: []
