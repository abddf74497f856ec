- name: Set up the app
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: App directory
      ansible.builtin.file:
        path: /srv/app
        state: directory
        mode: "0755"

    - name: Workers
      ansible.builtin.copy:
        content: "workers 4\n"
        dest: /srv/app/app.conf
        mode: "0644"
