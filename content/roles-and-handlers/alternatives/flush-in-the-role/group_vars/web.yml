site_port: @@port@@
site_title: Tea shop
