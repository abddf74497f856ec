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
      notify: Restart shop

    - name: Prices
      ansible.builtin.template:
        src: prices.j2
        dest: /etc/shop/prices
        mode: "0644"
      notify: Reload shop

    - name: Restart, to be safe
      ansible.builtin.service:
        name: shop
        state: restarted
        enabled: true
      changed_when: false

  handlers:
    - name: Restart shop
      ansible.builtin.service:
        name: shop
        state: restarted

    - name: Reload shop
      ansible.builtin.service:
        name: shop
        state: reloaded
