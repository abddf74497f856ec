ssh web1 'printf "port 8080\nworkers 6\n" | sudo tee /etc/shop/shop.conf; sudo /etc/init.d/shop reload; shopctl status'
