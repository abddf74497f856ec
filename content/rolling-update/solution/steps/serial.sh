ansible-playbook one-by-one.yml -e release=2
ssh lb customers
