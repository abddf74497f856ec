ansible-playbook -i estate deploy.yml --limit='web:!staging' --list-hosts | tee hosts.txt
