tofu apply -auto-approve
tofu output -raw address > hosts
ansible-playbook -i hosts site.yml
