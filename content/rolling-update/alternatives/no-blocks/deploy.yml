- hosts: web
  become: true
  gather_facts: false
  serial: [1, 1]
  tasks:
    - slurp: src=/etc/ansible/facts.d/shop.fact
      register: fact
    - set_fact:
        old: "{{ (fact.content | b64decode | from_json).release }}"
    - include_tasks: update.yml
      when: old | int != release | int
