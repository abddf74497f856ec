app_home: /srv/app
