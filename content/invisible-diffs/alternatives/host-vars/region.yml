- name: リージョン
  hosts: web
  gather_facts: false
  become: true
  tasks:
    - name: ジョブと同じ内容
      ansible.builtin.copy: {src: region, dest: /etc/region}
