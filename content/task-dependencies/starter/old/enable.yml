- name: Enable the site
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Is there a site?
      ansible.builtin.stat:
        path: /etc/app/site.conf
      register: site

    - name: Site
      ansible.builtin.copy:
        content: "root /srv/site\n"
        dest: /etc/app/site.conf

    - name: Enable it
      ansible.builtin.file:
        src: /etc/app/site.conf
        dest: /etc/app/enabled.conf
        state: link
      when: site.stat.exists
