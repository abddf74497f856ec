ansible-playbook banner.yml && ansible-playbook -v ./banner.yml
