printf '[web]\nserver ansible_host=%s ansible_user=ec2-user\n' "$(terraform output -json | jq -r .address.value)" > inventory.ini
ansible-playbook -i inventory.ini site.yml
ansible web -i inventory.ini -a 'cat /srv/www/index.html'
