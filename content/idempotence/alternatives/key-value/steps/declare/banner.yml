- hosts: web
  become: yes
  tasks:
  - copy: dest=/etc/banner content="Maintenance on Sunday\n"
    notify: [Announce]
  handlers:
  - name: Announce
    shell: cat /etc/banner >> /var/log/announcements
