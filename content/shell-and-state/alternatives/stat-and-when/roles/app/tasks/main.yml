- name: ディレクトリ
  ansible.builtin.file: {path: /srv/app/, state: directory, mode: "u=rwx,go=rx"}
- name: 設定
  ansible.builtin.template: {src: app.conf.j2, dest: /srv/app/app.conf, mode: "u=rw,go=r"}
