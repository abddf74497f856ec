- name: ディレクトリ
  ansible.builtin.file:
    path: "{{ app_home }}"
    state: directory
    owner: "{{ ansible_user }}"
    group: "{{ ansible_user }}"
    mode: u=rwx,go=rx

- name: 設定ファイル
  block:
    - name: 固定の設定
      ansible.builtin.copy:
        src: "{{ playbook_dir }}/files/static.conf"
        dest: "{{ app_home }}/static.conf"
        owner: "{{ ansible_user }}"
        mode: "0644"

    - name: ポート
      ansible.builtin.template:
        src: port.conf.j2
        dest: "{{ app_home }}/port.conf"
        owner: "{{ ansible_user }}"
        mode: "0644"
      notify: Restart app

- name: レポート
  ansible.builtin.file:
    path: "{{ app_home }}/reports/"
    state: directory
    mode: "0750"
  when: inventory_hostname == groups.web | first
