- name: Deploy
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Settings
      ansible.builtin.copy:
        content: "version {{ version }}\n"
        dest: "{{ item }}"
      loop: [/etc/app/app.conf, /var/lib/app-loaded]

    - name: Tell the monitoring system
      ansible.builtin.command: test ! -e /run/monitoring-is-down
      changed_when: false
