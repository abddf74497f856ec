ssh web1 shopctl status
ansible-playbook nightly.yml
ansible-playbook nightly.yml
ssh web1 shopctl status
ssh web1 grep -c started /var/log/shop/shop.log
