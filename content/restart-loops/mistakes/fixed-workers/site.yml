- name: Run the shop
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Settings
      ansible.builtin.copy:
        content: "port 8080\nworkers 4\n"
        dest: /etc/shop/shop.conf
        mode: "0644"
      notify: Restart shop

    - name: Prices
      ansible.builtin.template:
        src: prices.j2
        dest: /etc/shop/prices
        mode: "0644"
      notify: Reload shop

    - name: Shop is up
      ansible.builtin.service:
        name: shop
        state: started
        enabled: true

  handlers:
    - name: Restart shop
      ansible.builtin.service:
        name: shop
        state: restarted

    - name: Reload shop
      ansible.builtin.service:
        name: shop
        state: reloaded
