- name: 報告
  vars:
    svc_tier: block
  block:
    - name: Measure svc_tier
      vars:
        svc_tier: task
      ansible.builtin.debug:
        msg: "svc_tier は {{ svc_tier }}"
