- name: サイト
  hosts: web
  gather_facts: false
  become: true
  tasks:
    - name: ディレクトリ
      ansible.builtin.file: {path: /srv/site, state: directory, owner: "0", recurse: false}
    - name: ページの内容
      ansible.builtin.copy: {content: "hello\n", dest: /srv/site/index.html}
    - name: ページの所有者
      ansible.builtin.file: {path: /srv/site/index.html, owner: www-data}
