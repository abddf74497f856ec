- name: 測定
  hosts: web
  gather_facts: false
  vars_files:
    - "{{ playbook_dir }}/vars/tier.yml"
  roles:
    - svc
  vars:
    svc_tier: play
