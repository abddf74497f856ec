- name: Migrate the database
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Migrate
      ansible.builtin.command: /opt/tools/migrate
      changed_when: false
      notify: Restart app

  handlers:
    - name: Restart app
      ansible.builtin.shell: echo restarted >> /var/log/app-restarts
