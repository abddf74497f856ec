- name: アプリを設定する
  hosts: web
  gather_facts: false
  become: true
  roles: [app]
