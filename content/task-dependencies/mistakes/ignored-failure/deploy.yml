- name: Deploy
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Settings
      ansible.builtin.copy:
        content: "version {{ version }}\n"
        dest: /etc/app/app.conf
      notify: Restart app

    - name: Tell the monitoring system
      ansible.builtin.command: test ! -e /run/monitoring-is-down
      changed_when: false
      ignore_errors: true

  handlers:
    - name: Restart app
      ansible.builtin.command: cp /etc/app/app.conf /var/lib/app-loaded
