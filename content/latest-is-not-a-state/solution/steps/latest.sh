ansible-playbook latest.yml --limit web1
ansible-playbook latest.yml --limit web1
ssh web1 pricer --version
ssh web1 pricer
