- name: Set the message of the day
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Message
      ansible.builtin.shell: echo "Welcome to web1" > /etc/motd
