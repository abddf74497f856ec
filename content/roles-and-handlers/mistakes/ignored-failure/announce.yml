- name: Release the shop, and tell the team
  hosts: web
  become: true
  vars:
    site_title: Tea shop
  roles:
    - website
  tasks:
    - name: Announce it
      ansible.builtin.command: announce "The shop is on port {{ site_port }}"
      ignore_errors: true
