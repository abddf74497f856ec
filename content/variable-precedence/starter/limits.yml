- name: Limits
  hosts: all
  gather_facts: false
  tasks:
    - name: Measure svc_limits
      ansible.builtin.debug:
        var: svc_limits
