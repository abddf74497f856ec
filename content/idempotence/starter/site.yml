- name: Configure the app
  hosts: web
  gather_facts: false
  become: true

  tasks: []

  handlers:
    # A stand-in for a service: each restart adds a line to a log.
    - name: Restart app
      ansible.builtin.shell: echo restarted >> /var/log/app-restarts
