- name: Configure the web server
  hosts: all
  remote_user: ec2-user
  tasks:
