- name: Configure the app
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: App directory
      ansible.builtin.file:
        path: /srv/app
        state: directory
        owner: "{{ ansible_user }}"
        group: "{{ ansible_user }}"
        mode: "0755"

    - name: Static settings
      ansible.builtin.copy:
        content: "max_clients 100\n"
        dest: /srv/app/static.conf
        mode: "0644"

    - name: Port
      ansible.builtin.template:
        src: templates/port.conf.j2
        dest: /srv/app/port.conf
        mode: "0644"
      notify: Restart app

    - name: Reports directory
      ansible.builtin.file:
        path: /srv/app/reports
        state: directory
        mode: "0750"
      when: inventory_hostname == "192.168.1.21"

  handlers:
    # A stand-in for a service: each restart adds a line to a log.
    - name: Restart app
      ansible.builtin.shell: echo restarted >> /var/log/app-restarts
