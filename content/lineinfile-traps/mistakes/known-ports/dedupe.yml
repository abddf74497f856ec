- name: Exactly one port
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: No other port
      ansible.builtin.lineinfile:
        path: /etc/server.conf
        regexp: '^Port (22|8022)$'
        state: absent

    - name: Port
      ansible.builtin.lineinfile:
        path: /etc/server.conf
        line: Port 2200
