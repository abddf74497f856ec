shop_port: 8080
shop_workers: 4
tea_price: 300
