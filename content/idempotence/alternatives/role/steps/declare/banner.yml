- name: Set the banner
  hosts: web
  gather_facts: false
  become: true
  vars: {day: Sunday}
  tasks:
    - name: バナー
      ansible.builtin.template: {src: banner.j2, dest: /etc/banner}
      notify: Announce
  handlers:
    - name: Announce
      ansible.builtin.shell: cat /etc/banner >> /var/log/announcements
