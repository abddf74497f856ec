- name: Measure
  hosts: web
  gather_facts: false
  vars:
    svc_tier: play
  roles:
    - svc
