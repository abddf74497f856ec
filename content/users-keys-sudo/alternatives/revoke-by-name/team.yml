- name: The team
  hosts: web
  become: true
  vars:
    team:
      - name: mika
        key: /srv/laptops/mika.pub
      - name: @@newcomer@@
        key: ~/.ssh/@@newcomer@@.pub
  tasks:
    - name: Group
      ansible.builtin.group:
        name: ops

    - name: Accounts
      ansible.builtin.user:
        name: "{{ item.name }}"
        shell: /bin/bash
        groups: ops
        append: true
      loop: "{{ team }}"

    - name: Keys
      ansible.posix.authorized_key:
        user: "{{ item.name }}"
        key: "{{ lookup('file', item.key) }}"
      loop: "{{ team }}"

    - name: Sudo rule
      ansible.builtin.copy:
        content: "Cmnd_Alias RELOAD = /usr/bin/systemctl reload nginx, /usr/bin/systemctl reload nginx.service\n%ops ALL=(root) NOPASSWD: RELOAD\n"
        dest: /etc/sudoers.d/ops
        mode: "0440"
        validate: visudo -cf %s

    - name: The lost laptop
      ansible.posix.authorized_key:
        user: mika
        key: "{{ lookup('file', '/srv/laptops/mika-lost.pub') }}"
        state: absent
