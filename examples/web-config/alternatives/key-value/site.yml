- hosts: all
  become: yes
  tasks:
  - file: dest=/srv/site state=directory mode=u=rwx,go=rx owner={{ ansible_user }}
  - template: src=port.conf.j2 dest=/srv/site/port.conf owner={{ ansible_user }}
  - copy: src=static.conf dest=/srv/site/ mode=644 owner={{ ansible_user }}
