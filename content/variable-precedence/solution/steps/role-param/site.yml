- name: Measure
  hosts: web
  gather_facts: false
  vars_files:
    - vars/tier.yml
  vars:
    svc_tier: play
  roles:
    - role: svc
      svc_tier: role-param
