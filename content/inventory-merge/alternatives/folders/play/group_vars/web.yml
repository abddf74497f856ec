app_port: 9191
