- name: The team
  hosts: web
  become: true
  vars:
    team:
      - name: mika
        key: /srv/laptops/mika.pub
      - name: @@newcomer@@
        key: ~/.ssh/@@newcomer@@.pub
  tasks:
    - group: name=ops
    - user: name=mika groups=adm,ops
    - user: name=@@newcomer@@ groups=ops shell=/usr/bin/bash
    - file: path=/home/{{ item.name }}/.ssh state=directory owner={{ item.name }} mode=0700
      with_items: "{{ team }}"
    - copy: src={{ item.key }} dest=/home/{{ item.name }}/.ssh/authorized_keys owner={{ item.name }} mode=0600
      with_items: "{{ team }}"
    - lineinfile:
        path: /etc/sudoers
        line: "%ops ALL=NOPASSWD:/bin/systemctl reload nginx"
        validate: /usr/sbin/visudo -cf %s
