- name: Only the team, and only with keys
  hosts: web
  become: true
  tasks:
    - name: Settings
      ansible.builtin.copy:
        content: |
          PasswordAuthentication no
          AllowGroups ops
        dest: /etc/ssh/sshd_config.d/team.conf
        mode: "0644"
        validate: /usr/sbin/sshd -t -f %s
      notify: Restart sshd
  handlers:
    - name: Restart sshd
      ansible.builtin.service:
        name: ssh
        state: restarted
