# No handler: the restart follows from a comparison of what is loaded with what is on disk.
- hosts: web
  become: yes
  tasks:
  - copy: content="version {{ version }}\n" dest=/etc/app/app.conf
  - stat: path={{ item }}
    loop: [/etc/app/app.conf, /var/lib/app-loaded]
    register: both
  - command: cp /etc/app/app.conf /var/lib/app-loaded
    when: both.results[0].stat.checksum != both.results[1].stat.checksum | default('')
  - command: test ! -e /run/monitoring-is-down
    changed_when: no
