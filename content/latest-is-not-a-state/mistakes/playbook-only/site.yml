- name: Run the tested pricer
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Pricer
      ansible.builtin.apt:
        name: pricer={{ pricer_version }}
        state: present
        update_cache: true
        allow_downgrade: true
