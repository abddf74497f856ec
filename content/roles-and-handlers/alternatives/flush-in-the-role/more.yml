- name: More sites
  hosts: web
  become: true
  roles:
    - {role: website, vars: {site_name: blog, site_port: 9004, site_title: Blog}}

- name: And the wiki
  hosts: web
  become: true
  roles:
    - {role: website, vars: {site_name: wiki, site_port: 9005, site_title: Wiki}}
