- name: Base settings
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Message of the day
      ansible.builtin.copy:
        content: "Managed by Ansible\n"
        dest: /etc/motd

    - name: Rotate weekly
      ansible.builtin.shell: echo weekly > /etc/rotate.conf
      changed_when: false
