- name: Set the port
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Port
      ansible.builtin.lineinfile:
        path: /etc/server.conf
        regexp: '^#?Port '
        line: "Port {{ port }}"
