./install.sh web2
ssh web2 'sudo touch /var/lib/notes/holidays; board; sudo cat /etc/notes/key'
./install.sh web2
ssh web2 'board; sudo cat /etc/notes/key; wc -l /etc/notes/notes.conf'
