- name: 実行時に決める
  ansible.builtin.set_fact:
    svc_tier: set-fact

- name: 報告
  vars:
    svc_tier: block
  block:
    - name: Measure svc_tier
      vars:
        svc_tier: task
      ansible.builtin.debug:
        msg: "svc_tier は {{ svc_tier }}"
