- name: 署名鍵を作る
  hosts: web
  gather_facts: false
  become: true
  tasks:
    - name: 鍵はあるか
      ansible.builtin.stat: {path: /etc/app.key}
      register: key
    - name: 鍵を作る
      ansible.builtin.command: {argv: [/opt/tools/make-key, /etc/app.key]}
      when: not key.stat.exists
