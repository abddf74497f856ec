- name: アプリを用意する
  hosts: web
  gather_facts: false
  become: true
  roles: [{role: app, workers: 4}]
