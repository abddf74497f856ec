- name: Start a sale
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Prices
      ansible.builtin.template:
        src: prices.j2
        dest: /etc/shop/prices
        mode: "0644"
      notify: Check prices

  handlers:
    - name: Check prices
      ansible.builtin.command: test {{ tea_price }} != free
      changed_when: true
      notify: Reload shop

    - name: Reload shop
      ansible.builtin.service:
        name: shop
        state: reloaded
