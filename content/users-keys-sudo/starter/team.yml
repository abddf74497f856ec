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
