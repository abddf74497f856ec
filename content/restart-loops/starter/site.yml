- name: Run the shop
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Settings
      ansible.builtin.template:
        src: shop.conf.j2
        dest: /etc/shop/shop.conf
        mode: "0644"

    - name: Prices
      ansible.builtin.template:
        src: prices.j2
        dest: /etc/shop/prices
        mode: "0644"

    - name: Restart, to be safe
      ansible.builtin.service:
        name: shop
        state: restarted
