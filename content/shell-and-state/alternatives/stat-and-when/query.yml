- name: バージョンを報告する
  hosts: web
  gather_facts: false
  become: true
  tasks:
    - name: 問い合わせ
      ansible.builtin.command: {cmd: /opt/tools/app-version}
      register: version
      changed_when: false
    - name: 表示
      ansible.builtin.debug: {var: version.stdout}
