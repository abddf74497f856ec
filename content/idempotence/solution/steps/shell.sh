ansible-playbook banner.yml
ansible-playbook banner.yml
