- name: Exactly one port
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Port
      ansible.builtin.copy:
        dest: /etc/server.conf
        content: "# Port 22 is the default\nPort 2200\nPortRange 1-1024\nLogLevel info\n"
