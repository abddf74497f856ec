- hosts: web
  become: yes
  tasks:
  - name: Banner
    shell: echo "Maintenance on Sunday" > /etc/banner
    changed_when: no
    notify: Announce
  handlers:
  - name: Announce
    shell: cat /etc/banner >> /var/log/announcements
