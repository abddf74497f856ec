- name: テスト済みの pricer を動かす
  hosts: web
  gather_facts: false
  become: true
  tasks:
    - name: 先に apt に伝える
      ansible.builtin.template: {src: pin.j2, dest: /etc/apt/preferences.d/50-pricer.pref, mode: "0644"}
    - name: パッケージ
      ansible.builtin.package:
        name: "{{ 'pricer=' ~ pricer_version }}"
        state: present
        update_cache: true
        allow_downgrade: true
