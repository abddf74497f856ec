- hosts: all
  gather_facts: no
  vars: {svc_tier: play}
  vars_files: ./vars/tier.yml
  roles: [{role: svc, svc_tier: role-param}]
