site_name: shop
site_port: @@port@@
site_title: Welcome
