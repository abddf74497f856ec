- hosts: web
  tasks:
  - shell: /opt/tools/app-version
    register: out
    changed_when: no
  - debug: msg="version {{ out.stdout }}"
