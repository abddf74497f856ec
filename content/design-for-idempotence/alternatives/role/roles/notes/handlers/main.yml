- name: 再起動
  listen: notes changed
  ansible.builtin.service: {name: notes, state: restarted}
