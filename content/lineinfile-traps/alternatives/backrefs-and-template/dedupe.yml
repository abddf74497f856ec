- name: ポートをひとつにする
  hosts: web
  gather_facts: false
  become: true
  vars: {wanted: 2200}
  tasks:
    - name: 正しい行
      ansible.builtin.lineinfile:
        path: /etc/server.conf
        regexp: '^Port\s'
        line: Port {{ wanted }}
    - name: ほかの行
      ansible.builtin.lineinfile:
        path: /etc/server.conf
        regexp: '^Port\s+(?!{{ wanted }}$)\d+'
        state: absent
