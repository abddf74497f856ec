- name: アプリを設定する
  hosts: web
  gather_facts: false
  become: true
  pre_tasks:
    - name: ファクト
      ansible.builtin.setup:
    - name: リリースで分ける
      ansible.builtin.group_by:
        key: "{{ 'before_12' if ansible_facts.distribution_major_version | int < 12 else 'since_12' }}"
      changed_when: false
  tasks:
    - name: 設定
      ansible.builtin.template:
        src: app.conf.j2
        dest: "{{ [ansible_facts.ansible_local.app.paths.conf_dir, 'app.conf'] | path_join }}"
        mode: "0644"
