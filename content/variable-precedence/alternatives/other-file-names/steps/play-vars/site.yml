- name: 測定
  hosts: web
  gather_facts: false
  roles:
    - svc
  vars:
    svc_tier: play
