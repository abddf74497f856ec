- name: The whole file
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: No root
      ansible.builtin.lineinfile:
        path: /etc/server.conf
        regexp: ^PermitRoot
        state: absent
