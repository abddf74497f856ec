site_name: shop
site_port: @@port@@
