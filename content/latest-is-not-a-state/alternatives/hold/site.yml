- hosts: web
  become: yes
  tasks:
  - apt: name=pricer={{ pricer_version }} update_cache=yes allow_downgrade=yes allow_change_held_packages=yes
  - dpkg_selections: name=pricer selection=hold
