- name: 基本設定
  hosts: web
  gather_facts: false
  become: true
  vars: {period: weekly}
  tasks:
    - name: ローテーション
      ansible.builtin.template: {src: rotate.conf.j2, dest: /etc/rotate.conf, mode: "0644"}
    - name: 今日のメッセージ
      ansible.builtin.copy: {content: "Managed by Ansible\n", dest: /etc/motd}
