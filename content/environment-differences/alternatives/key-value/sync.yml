- hosts: web
  become: yes
  environment: {LC_ALL: en_US.UTF-8}
  tasks:
  - command: /opt/tools/sync-data
    register: sync
    changed_when: sync.stdout is search('fetched')
