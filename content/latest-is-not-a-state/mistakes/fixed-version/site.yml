- name: Run the tested pricer
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Other upgrades leave pricer alone
      ansible.builtin.copy:
        dest: /etc/apt/preferences.d/pricer
        content: |
          Package: pricer
          Pin: version 1.1
          Pin-Priority: 1001
        mode: "0644"

    - name: Pricer
      ansible.builtin.apt:
        name: pricer=1.1
        state: present
        update_cache: true
        allow_downgrade: true
