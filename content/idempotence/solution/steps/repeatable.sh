./provision.sh
./provision.sh
ssh 192.168.1.21 cat /tmp/legacy/app.conf
