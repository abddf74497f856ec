app_port: 9999
