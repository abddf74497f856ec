- name: Set up the app, with commands
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: App directory
      ansible.builtin.command: mkdir -p /srv/app

    - name: Workers
      ansible.builtin.shell: echo "workers 4" >> /srv/app/app.conf

    - name: List the directory
      ansible.builtin.command: ls /srv/app
