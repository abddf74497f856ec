today=$(ansible-inventory -i sources/site.ini -i sources/migration.ini --graph) || exit 2
[ "$today" = "$(cat ci/graph.txt)" ]
