- name: 測定
  hosts: web
  gather_facts: false
  vars_files:
    - "{{ playbook_dir }}/vars/tier.yml"
  roles:
    - name: svc
      svc_tier: role-param
  vars:
    svc_tier: play
