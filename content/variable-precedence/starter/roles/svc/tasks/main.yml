- name: Report
  block:
    - name: Measure svc_tier
      ansible.builtin.debug:
        msg: "svc_tier is {{ svc_tier | default('not set') }}"
