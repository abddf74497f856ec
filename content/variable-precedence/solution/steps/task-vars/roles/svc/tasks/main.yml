- name: Report
  vars:
    svc_tier: block
  block:
    - name: Measure svc_tier
      ansible.builtin.debug:
        msg: "svc_tier is {{ svc_tier | default('not set') }}"
      vars:
        svc_tier: task
