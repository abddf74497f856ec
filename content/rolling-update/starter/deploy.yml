- name: Update the shop
  hosts: web
  become: true
  tasks:
    - name: Install the release
      ansible.builtin.command: install-release {{ release }}
