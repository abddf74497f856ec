- name: サイトを有効にする
  hosts: web
  gather_facts: false
  become: true
  tasks:
    - name: サイト
      ansible.builtin.copy: {content: "root /srv/site\n", dest: /etc/app/site.conf}
    - name: サイトはあるか
      ansible.builtin.stat: {path: /etc/app/site.conf}
      register: site
    - name: リンク
      ansible.builtin.file: {src: "{{ site.stat.path }}", dest: /etc/app/enabled.conf, state: link}
      when: site.stat.exists
