- name: Configure the web server
  hosts: all
  remote_user: ec2-user
  become: true
  tasks:
    - name: The folder of the site
      ansible.builtin.file:
        path: /srv/www
        state: directory
        mode: "0755"

    - name: The page
      ansible.builtin.copy:
        dest: /srv/www/index.html
        src: index.html
        mode: "0644"
