set -e
ansible-playbook latest.yml --limit=web1
ansible-playbook latest.yml --limit=web1 --diff
