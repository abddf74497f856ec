- name: Get ready for the busy season
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Settings
      ansible.builtin.template:
        src: shop.conf.j2
        dest: /etc/shop/shop.conf
        mode: "0644"
      changed_when: false

    - name: More workers
      ansible.builtin.lineinfile:
        path: /etc/shop/shop.conf
        regexp: ^workers
        line: workers 8
      changed_when: false

    - name: Restart, to be safe
      ansible.builtin.service:
        name: shop
        state: restarted
      changed_when: false
