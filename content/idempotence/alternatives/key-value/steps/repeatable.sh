for run in 1 2; do sh provision.sh; done
ssh 192.168.1.21 wc -l /tmp/legacy/app.conf
