- name: ポートを設定する
  hosts: web
  gather_facts: false
  become: true
  tasks:
    - name: ポート
      ansible.builtin.lineinfile:
        path: /etc/server.conf
        regexp: '^(Port)\b'
        line: '\g<1> {{ port }}'
        backrefs: true
