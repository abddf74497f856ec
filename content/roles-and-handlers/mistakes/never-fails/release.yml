- name: Release the shop, and test it
  hosts: web
  become: true
  vars:
    site_title: Tea shop
  roles:
    - website
  tasks:
    - name: The site answers
      ansible.builtin.wait_for:
        port: "{{ site_port }}"
        timeout: 3
      failed_when: false
