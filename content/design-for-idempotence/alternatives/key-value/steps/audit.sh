bash install.sh web2
ssh web2 sudo touch /var/lib/notes/holidays
bash install.sh web2
ssh web2 wc -l /etc/notes/notes.conf
