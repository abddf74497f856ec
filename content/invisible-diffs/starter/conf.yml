- name: App settings
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Settings
      ansible.builtin.copy:
        src: files/app.conf
        dest: /etc/app.conf
