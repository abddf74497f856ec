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
          Pin: version {{ pricer_version }}
          Pin-Priority: 1001
        mode: "0644"

    - name: Pricer
      ansible.builtin.apt:
        name: pricer={{ pricer_version }}
        state: present
        allow_downgrade: true
