- name: The shop
  hosts: web
  become: true
  vars:
    site_title: Tea shop
  roles:
    - website
