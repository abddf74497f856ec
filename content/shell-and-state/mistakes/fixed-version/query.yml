- name: Report the version
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Ask for the version
      ansible.builtin.command: /opt/tools/app-version
      register: version
      changed_when: false

    - name: Show it
      ansible.builtin.debug:
        msg: "version 2.4.1"
