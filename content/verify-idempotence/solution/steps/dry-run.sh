ansible-playbook old/site.yml --check --diff
