- name: The whole file
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: No strays
      ansible.builtin.lineinfile:
        path: /etc/server.conf
        regexp: ^(PermitRoot|Debug)
        state: absent
