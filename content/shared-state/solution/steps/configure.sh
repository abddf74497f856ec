ansible-playbook -i "$(tofu output -raw address)," site.yml
