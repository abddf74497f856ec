- name: Show the port
  hosts: all
  gather_facts: false
  tasks:
    - name: Show app_port
      ansible.builtin.debug:
        var: app_port
