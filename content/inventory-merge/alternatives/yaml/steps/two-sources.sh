ansible-inventory --host=web1 --inventory ./sources/site.ini --inventory ./sources/migration.ini --yaml
