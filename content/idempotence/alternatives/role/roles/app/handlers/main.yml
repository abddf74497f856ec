- name: 再起動
  listen: Restart app
  ansible.builtin.shell: echo restarted >> /var/log/app-restarts
