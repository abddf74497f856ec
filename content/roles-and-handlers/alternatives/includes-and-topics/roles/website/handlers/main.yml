- command: systemctl reload nginx
  listen: settings changed
