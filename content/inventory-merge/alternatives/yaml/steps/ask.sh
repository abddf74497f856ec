mkdir -p out
ask() { ansible-inventory -i sources/site.ini -i sources/migration.ini "$@"; }
ask --graph all | tee out/graph.txt
ask --vars --graph | tee out/graph-vars.txt
ask --list --output out/list.json
ask --host web3 | jq -c . > out/web3.json
