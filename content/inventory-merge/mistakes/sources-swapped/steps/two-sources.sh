ansible-inventory -i sources/migration.ini -i sources/site.ini --host web1
