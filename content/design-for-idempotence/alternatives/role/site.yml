- name: ノート掲示板
  hosts: web
  gather_facts: false
  become: true
  roles: [notes]
