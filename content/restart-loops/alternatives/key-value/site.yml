- hosts: web
  become: yes
  tasks:
  - service: name=shop state=started enabled=yes
  - template: src=prices.j2 dest=/etc/shop/prices mode=644
    notify: reload
  - template: src=shop.conf.j2 dest=/etc/shop/shop.conf mode=644
    notify: restart
  handlers:
  - name: reload
    command: service shop reload
  - name: restart
    command: service shop restart
