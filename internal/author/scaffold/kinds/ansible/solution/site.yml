- name: Set the message of the day
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Message
      ansible.builtin.copy:
        content: "Welcome to web1\n"
        dest: /etc/motd
