- name: 再起動
  listen: settings changed
  ansible.builtin.service: {name: shop, state: restarted}
- name: リロード
  listen: prices changed
  ansible.builtin.service: {name: shop, state: reloaded}
