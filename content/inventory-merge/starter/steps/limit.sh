# List the hosts that deploy.yml would reach, less those in staging. Run no task.
ansible-playbook -i estate deploy.yml --list-hosts
