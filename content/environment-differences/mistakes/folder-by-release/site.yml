- name: Configure the app
  hosts: web
  gather_facts: true
  become: true

  tasks:
    - name: Settings
      ansible.builtin.template:
        src: templates/app.conf.j2
        dest: "{{ {'11': '/opt/app/etc', '13': '/srv/app'}.get(ansible_facts.distribution_major_version, '/etc/app') }}/app.conf"
