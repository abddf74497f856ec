- name: Region
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Region
      ansible.builtin.copy:
        content: eu-west
        dest: /etc/region
        force: false
