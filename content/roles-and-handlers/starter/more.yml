- name: More sites
  hosts: web
  become: true
