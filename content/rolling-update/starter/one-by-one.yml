- name: Update the shop, one server at a time
  hosts: web
  become: true
  serial: 1
  tasks:
    - name: Install the release
      ansible.builtin.command: install-release {{ release }}
