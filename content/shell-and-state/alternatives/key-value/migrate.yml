- hosts: web
  become: yes
  tasks:
  - command: /opt/tools/migrate
    register: out
    changed_when: out.stdout != "nothing to do"
    notify: restart
  handlers:
  - name: restart
    shell: echo restarted >> /var/log/app-restarts
