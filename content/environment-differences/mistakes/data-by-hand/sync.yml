- name: Fetch the data
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Sync
      ansible.builtin.copy:
        content: "data\n"
        dest: /var/lib/app-data
