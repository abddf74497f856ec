- name: Configure the web server
  hosts: all
  remote_user: ec2-user
  become: true
  tasks:
    - ansible.builtin.shell: mkdir -p /srv/www && echo '@@greeting@@' > /srv/www/index.html
