- name: ファイル全体
  hosts: web
  gather_facts: false
  become: true
  vars:
    settings: {Port: 2200, PortRange: 1-1024, LogLevel: info}
  tasks:
    - name: 設定
      ansible.builtin.template: {src: server.conf.j2, dest: /etc/server.conf, mode: "0644", owner: root}
