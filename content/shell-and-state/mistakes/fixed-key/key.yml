- name: Make a signing key
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Signing key
      ansible.builtin.copy:
        content: "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA\n"
        dest: /etc/app.key
        force: false
