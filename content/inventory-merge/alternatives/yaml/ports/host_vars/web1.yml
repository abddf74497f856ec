app_port: 9999  # the host's own
