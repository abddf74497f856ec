- name: The bakery
  hosts: bakery
  become: true
  roles:
    - website
