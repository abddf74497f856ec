ansible-playbook --list-hosts -l 'all:!staging' -i estate deploy.yml
