- name: データを取得する
  hosts: web
  gather_facts: false
  become: true
  tasks:
    - name: 同期
      ansible.builtin.shell: LC_ALL=C /opt/tools/sync-data
      register: result
      changed_when: result.stdout != 'Already up to date'
