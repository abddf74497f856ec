- name: Nightly deploy
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Prices
      ansible.builtin.template:
        src: prices.j2
        dest: /etc/shop/prices
        mode: "0644"

    - name: Restart, to be safe
      ansible.builtin.service:
        name: shop
        state: restarted
