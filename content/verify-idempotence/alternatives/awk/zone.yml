- hosts: web
  become: yes
  tasks:
  - shell: date +%Z
    register: tz
    changed_when: no
    check_mode: no
  - copy: content="zone {{ tz.stdout_lines[0] }}\n" dest=/etc/zone.conf
