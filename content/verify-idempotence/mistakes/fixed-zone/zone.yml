- name: Record the time zone
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Ask for the zone
      ansible.builtin.command: date +%Z
      register: zone
      changed_when: false
      check_mode: false

    - name: Record it
      ansible.builtin.copy:
        content: "zone UTC\n"
        dest: /etc/zone.conf
