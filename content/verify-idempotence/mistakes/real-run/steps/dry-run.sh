ansible-playbook old/site.yml --diff
