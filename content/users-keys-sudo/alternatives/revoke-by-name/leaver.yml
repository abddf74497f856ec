- name: ren has left
  hosts: web
  become: true
  tasks:
    - name: No more logins
      ansible.builtin.user:
        name: ren
        password_lock: true
    - name: No more keys
      ansible.builtin.file:
        path: /home/ren/.ssh/authorized_keys
        state: absent
