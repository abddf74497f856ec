- name: Set the banner
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Banner
      ansible.builtin.copy:
        content: "Maintenance on Sunday\n"
        dest: /etc/banner
        mode: "0644"
      notify: Announce

  handlers:
    - name: Announce
      ansible.builtin.shell: cat /etc/banner >> /var/log/announcements
