- name: Configure the app
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Settings folder
      ansible.builtin.file:
        path: /etc/app
        state: directory

    - name: Settings
      ansible.builtin.copy:
        dest: /etc/app/app.conf
        content: |
          port 8443
          tls on
