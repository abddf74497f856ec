ansible-playbook -i estate deploy.yml --limit '!staging' --list-hosts
