ansible-inventory -i sources/site.ini -i sources/migration.ini --host web1
