- name: Set the banner
  hosts: web
  gather_facts: false
  become: true
  tasks:
    - name: バナー
      ansible.builtin.shell:
        cmd: echo "Maintenance on Sunday" > /etc/banner
      notify: Announce
      changed_when: False
  handlers:
    - name: Announce
      ansible.builtin.shell: cat /etc/banner >> /var/log/announcements
