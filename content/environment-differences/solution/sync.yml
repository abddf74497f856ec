- name: Fetch the data
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Sync
      ansible.builtin.command: /opt/tools/sync-data
      register: sync
      changed_when: "'up to date' not in sync.stdout"
      environment:
        LC_ALL: C
