ansible-inventory -i sources/site.ini -i sources/migration.ini --graph | grep -q web2
