- name: ショップを動かす
  hosts: web
  gather_facts: false
  become: true
  roles: [shop]
