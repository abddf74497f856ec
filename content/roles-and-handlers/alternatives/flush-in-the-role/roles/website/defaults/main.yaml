site_name: shop
site_port: 8080
site_title: Welcome
