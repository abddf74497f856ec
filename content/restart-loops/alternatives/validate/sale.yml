- name: セールを始める
  hosts: web
  gather_facts: false
  become: true
  tasks:
    - name: 価格
      ansible.builtin.template:
        src: prices.j2
        dest: /etc/shop/prices
        mode: "0644"
        validate: shopd --check %s
      notify: リロード
  handlers:
    - name: リロード
      ansible.builtin.service: {name: shop, state: reloaded}
