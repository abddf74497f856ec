ssh web1 "sudo sed -i 's/^workers.*/workers 6/' /etc/shop/shop.conf"
ssh web1 sudo service shop reload
ssh web1 cat /etc/shop/shop.conf
ssh web1 shopctl status
