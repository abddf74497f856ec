ansible-playbook --diff -i inventory.ini --check ./old/site.yml | tee dry-run.log
