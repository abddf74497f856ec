cd sources
ansible-inventory -i migration.ini -i site.ini --host web1
ansible-inventory -i site.ini -i migration.ini --host web1
