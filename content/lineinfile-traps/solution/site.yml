- name: The whole file
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Server settings
      ansible.builtin.copy:
        dest: /etc/server.conf
        content: |
          Port 2200
          PortRange 1-1024
          LogLevel info
