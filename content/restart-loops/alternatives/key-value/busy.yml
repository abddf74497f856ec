- hosts: web
  become: yes
  tasks:
  - lineinfile: path=/etc/shop/shop.conf regexp=^workers line="workers 8"
    notify: restart
  handlers:
  - name: restart
    service: name=shop state=restarted
