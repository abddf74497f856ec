- name: Deploy
  hosts: web
  gather_facts: false
  become: true
  force_handlers: true

  tasks:
    - name: Settings
      ansible.builtin.copy:
        content: "version 3\n"
        dest: /etc/app/app.conf
      notify: Restart app

    - name: Tell the monitoring system
      ansible.builtin.command: test ! -e /run/monitoring-is-down
      changed_when: false

  handlers:
    - name: Restart app
      ansible.builtin.command: cp /etc/app/app.conf /var/lib/app-loaded
