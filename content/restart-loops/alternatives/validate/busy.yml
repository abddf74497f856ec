- name: 繁忙期に備える
  hosts: web
  gather_facts: false
  become: true
  tasks:
    - name: ショップ
      ansible.builtin.include_role: {name: shop}
      vars: {shop_workers: 8}
