- name: Site
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Site directory
      ansible.builtin.file:
        path: /srv/site
        state: directory
        owner: root
        recurse: true
      changed_when: false

    - name: Home page
      ansible.builtin.copy:
        content: "hello\n"
        dest: /srv/site/index.html
        owner: root
