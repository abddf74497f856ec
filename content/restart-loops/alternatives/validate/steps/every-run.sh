ansible-playbook -i inventory.ini nightly.yml && ansible-playbook -i inventory.ini nightly.yml
ssh web1 cat /var/log/shop/shop.log
