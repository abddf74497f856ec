- name: Deploy
  hosts: web
  gather_facts: false
  become: true
  force_handlers: true

  tasks:
    - name: Settings
      ansible.builtin.copy:
        content: "version {{ version }}\n"
        dest: /etc/app/app.conf
      notify: Restart app
      register: settings

    - name: Tell the monitoring system
      ansible.builtin.fail:
      when: settings is changed

  handlers:
    - name: Restart app
      ansible.builtin.command: cp /etc/app/app.conf /var/lib/app-loaded
