- name: Build the index
  hosts: web
  gather_facts: false
  become: true

  tasks:
    - name: Word list
      ansible.builtin.copy:
        content: "{{ word }}\n"
        dest: /etc/app/words
      register: words

    - name: Is there an index?
      ansible.builtin.stat:
        path: /var/cache/app-index
      register: index

    - name: Build the index
      ansible.builtin.shell: tr a-z A-Z < /etc/app/words > /var/cache/app-index
      when: word == 'pear' or word == 'apple' and not index.stat.exists
