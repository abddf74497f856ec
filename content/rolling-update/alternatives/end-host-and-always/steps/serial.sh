ansible-playbook -e release=2 one-by-one.yml
