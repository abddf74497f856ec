- name: Set the banner
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Banner
      ansible.builtin.shell: echo "Maintenance on Sunday" > /etc/banner
      args:
        creates: /etc/banner
      notify: Announce

  handlers:
    - name: Announce
      ansible.builtin.shell: cat /etc/banner >> /var/log/announcements
