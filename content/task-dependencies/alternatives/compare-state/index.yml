- hosts: web
  become: yes
  tasks:
  - copy: content="{{ word }}\n" dest=/etc/app/words
  - shell: tr a-z A-Z < /etc/app/words | cmp -s - /var/cache/app-index
    register: fresh
    changed_when: no
    failed_when: no
  - shell: tr a-z A-Z < /etc/app/words > /var/cache/app-index
    when: fresh.rc != 0
