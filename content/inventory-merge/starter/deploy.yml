- name: Deploy
  hosts: "{{ target | default('web') }}"
  gather_facts: false
  tasks:
    - name: Deploy the release
      ansible.builtin.debug:
        msg: deployed
