- name: Folder
  ansible.builtin.file:
    path: /srv/{{ site_name }}
    state: directory
    mode: "0755"

- name: Page
  ansible.builtin.template:
    src: index.html.j2
    dest: /srv/{{ site_name }}/index.html
    mode: "0644"
  notify: Reload nginx

- name: Settings
  ansible.builtin.template:
    src: site.conf.j2
    dest: /etc/nginx/conf.d/{{ site_name }}.conf
    mode: "0644"
  notify: Reload nginx
