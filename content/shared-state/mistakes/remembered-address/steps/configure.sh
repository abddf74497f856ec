test -e hosts || tofu output -raw address > hosts
ansible-playbook -i hosts site.yml
