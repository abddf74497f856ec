#!/bin/bash
# Installs the notes board on a server: ./install.sh web2
ssh "${1:?name a server}" sudo bash <<'END'
useradd --system --home-dir /var/lib/notes --shell /usr/sbin/nologin notes
apt-get -qq update && apt-get -qq install notes < /dev/null

rm -rf /var/lib/notes
install -d -o notes -g notes -m 0750 /var/lib/notes

mkdir -p /etc/notes
echo "port 8080" >> /etc/notes/notes.conf
echo "title Team notes" >> /etc/notes/notes.conf

head -c 24 /dev/urandom | base64 > /etc/notes/key
chown root:notes /etc/notes/key
chmod 0640 /etc/notes/key

mkdir -p /etc/cron.d
echo "0 2 * * * root service notes restart" >> /etc/cron.d/notes-restart

update-rc.d notes defaults
service notes restart
END
