cat app.conf
