ansible-playbook -i estate deploy.yml --limit '!web2.example.com' --list-hosts
