- name: タイムゾーンを記録する
  hosts: web
  become: true
  tasks:
    - name: ファクトから書く
      ansible.builtin.copy:
        content: "zone {{ ansible_facts.date_time.tz }}\n"
        dest: /etc/zone.conf
