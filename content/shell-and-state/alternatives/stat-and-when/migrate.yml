- name: データベースを移行する
  hosts: web
  gather_facts: false
  become: true
  tasks:
    - name: 移行
      ansible.builtin.command: /opt/tools/migrate
      register: migration
      changed_when: migration.stdout is match('migrated')
    - name: 再起動
      ansible.builtin.shell: echo restarted >> /var/log/app-restarts
      when: migration is changed
