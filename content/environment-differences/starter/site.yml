- name: Configure the app
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Settings
      ansible.builtin.template:
        src: templates/app.conf.j2
        dest: /etc/app/app.conf
