- name: Reload nginx
  systemd: name=nginx state=reloaded
