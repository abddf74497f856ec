ansible-inventory -i sources/site.ini -i sources/migration.ini --graph | diff ci/graph.txt -
