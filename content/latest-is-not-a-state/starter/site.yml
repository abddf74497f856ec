- name: Run the tested pricer
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Pricer
      ansible.builtin.apt:
        name: pricer
        state: latest
        update_cache: true
