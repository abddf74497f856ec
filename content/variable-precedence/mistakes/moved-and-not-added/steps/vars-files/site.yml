- name: Measure
  hosts: web
  gather_facts: false
  vars_files:
    - vars/tier.yml
  roles:
    - svc
