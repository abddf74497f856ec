- name: Measure
  hosts: web
  gather_facts: false
  roles:
    - svc
