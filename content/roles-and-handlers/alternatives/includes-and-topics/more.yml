- name: More sites
  hosts: web
  become: true
  tasks:
    - include_role: {name: website}
      vars: {site_name: "{{ item.0 | lower }}", site_title: "{{ item.0 }}", site_port: "{{ item.1 }}"}
      loop: [[Blog, 9004], [Wiki, 9005]]
