- hosts: all
  become: yes
  tasks:
  - file: dest=/srv/app state=directory mode=755 owner={{ ansible_user }} group={{ ansible_user }}
  - file: dest=/srv/app/reports state=directory mode=u=rwx,g=rx,o=
    when: ansible_user == 'ansibleuser'
  - template: src=templates/port.conf.j2 dest=/srv/app/port.conf mode=644
    notify: Restart app
  - copy: src=static.conf dest=/srv/app/ mode=644
  handlers:
  - name: Restart app
    shell: echo restarted >> /var/log/app-restarts
