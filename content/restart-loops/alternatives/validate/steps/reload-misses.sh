ansible web1 -b -m lineinfile -a 'path=/etc/shop/shop.conf regexp=^workers line="workers 6"'
ansible web1 -b -m service -a 'name=shop state=reloaded'
