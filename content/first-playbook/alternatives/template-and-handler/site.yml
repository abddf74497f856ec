- hosts: web
  become: true
  vars:
    code: "@@code@@"
  tasks:
    - ansible.builtin.package: {name: [nginx-light]}
    - ansible.builtin.systemd_service: {name: nginx, state: started, enabled: true}
    - ansible.builtin.template: {src: index.html.j2, dest: /var/www/html/index.html, group: www-data, mode: "u=rw,g=r,o="}
    - ansible.posix.firewalld: {service: http, zone: public, state: enabled, permanent: true}
      notify: Reload the firewall
  handlers:
    - name: Reload the firewall
      ansible.builtin.command: firewall-cmd --reload
