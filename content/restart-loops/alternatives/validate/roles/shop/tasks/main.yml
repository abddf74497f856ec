- name: 設定
  ansible.builtin.template: {src: shop.conf.j2, dest: /etc/shop/shop.conf, mode: "0644"}
  notify: settings changed
- name: 価格
  ansible.builtin.template: {src: prices.j2, dest: /etc/shop/prices, mode: "0644"}
  notify: prices changed
- name: 起動
  ansible.builtin.service: {name: shop, state: started}
- name: 自動起動
  ansible.builtin.service: {name: shop, enabled: true}
