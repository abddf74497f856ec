- name: Enable the site
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Enable it
      ansible.builtin.file:
        src: /etc/app/site.conf
        dest: /etc/app/enabled.conf
        state: link

    - name: Site
      ansible.builtin.copy:
        content: "root /srv/site\n"
        dest: /etc/app/site.conf
