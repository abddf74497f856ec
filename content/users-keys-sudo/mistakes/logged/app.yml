- name: The shop's settings
  hosts: web
  become: true
  vars_files:
    - secrets.yml
  tasks:
    - name: Database login
      ansible.builtin.copy:
        content: |
          user=shop
          password={{ db_password }}
        dest: /etc/shop-db.conf
        group: www-data
        mode: "0640"
