- name: ren has left
  hosts: web
  become: true
  tasks:
    - name: No more logins
      ansible.builtin.user:
        name: ren
        password_lock: true
        shell: /usr/sbin/nologin
