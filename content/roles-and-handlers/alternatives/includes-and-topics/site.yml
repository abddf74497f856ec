- hosts: web
  become: true
  tasks:
    - import_role: {name: website}
      vars: {site_title: Tea shop}
