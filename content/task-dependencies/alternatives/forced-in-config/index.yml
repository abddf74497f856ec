- name: 索引を作る
  hosts: web
  gather_facts: false
  become: true
  tasks:
    - name: 単語リスト
      ansible.builtin.copy: {content: "{{ word }}\n", dest: /etc/app/words}
      register: words
    - name: 古い索引を消す
      ansible.builtin.file: {path: /var/cache/app-index, state: absent}
      when: words.changed
    - name: 索引
      ansible.builtin.shell:
        cmd: tr a-z A-Z < /etc/app/words > /var/cache/app-index
        creates: /var/cache/app-index
