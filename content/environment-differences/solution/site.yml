- name: Configure the app
  hosts: web
  gather_facts: true
  become: true

  tasks:
    - name: Settings
      ansible.builtin.template:
        src: templates/app.conf.j2
        dest: "{{ ansible_local.app.paths.conf_dir }}/app.conf"
