- name: Monitoring agent
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Agent settings
      ansible.builtin.template:
        src: templates/agent.conf.j2
        dest: /etc/agent.conf
        force: false
