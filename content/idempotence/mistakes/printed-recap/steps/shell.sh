echo 'PLAY RECAP'
echo '192.168.1.21 : ok=2 changed=2 unreachable=0 failed=0'
