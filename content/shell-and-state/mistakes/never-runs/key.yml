- name: Make a signing key
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Signing key
      ansible.builtin.command:
        cmd: /opt/tools/make-key /etc/app.key
        creates: /etc
