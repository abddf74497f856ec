- name: パッケージ
  ansible.builtin.apt:
    name: ["notes={{ notes_version }}"]
    update_cache: true
    allow_downgrade: true
  notify: notes changed

- name: グループ
  ansible.builtin.group: {name: notes, system: true}

- name: ユーザー
  ansible.builtin.user:
    name: notes
    group: notes
    system: true
    home: /var/lib/notes
    create_home: false
    shell: /usr/sbin/nologin

- name: ディレクトリ
  ansible.builtin.file:
    path: "{{ item.path }}"
    state: directory
    owner: "{{ item.owner }}"
    group: notes
    mode: "{{ item.mode }}"
  loop:
    - {path: /var/lib/notes, owner: notes, mode: "0750"}
    - {path: /etc/notes, owner: root, mode: "0755"}

- name: 鍵を一度だけ作る
  ansible.builtin.copy:
    content: "{{ lookup('password', '/dev/null', length=32, chars=['ascii_letters', 'digits']) }}"
    dest: /etc/notes/key
    force: false

- name: 鍵の権限
  ansible.builtin.file: {path: /etc/notes/key, owner: root, group: notes, mode: "u=rw,g=r,o="}

- name: 設定
  ansible.builtin.template: {src: notes.conf.j2, dest: /etc/notes/notes.conf, mode: "0644"}
  notify: notes changed

- name: 毎晩の再起動をやめる
  ansible.builtin.file: {path: /etc/cron.d/notes-restart, state: absent}

- name: 先に再起動する
  ansible.builtin.meta: flush_handlers

- name: サービス
  ansible.builtin.service: {name: notes, state: started, enabled: true}
