- hosts: web
  become: yes
  tasks:
  - template: src=prices.j2 dest=/etc/shop/prices mode=644
    notify: [check, reload]
  handlers:
  - name: check
    command: shopd --check
    changed_when: no
  - name: reload
    service: name=shop state=reloaded
