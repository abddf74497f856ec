mkdir -p out
sources='-i sources/site.ini -i sources/migration.ini'
ansible-inventory $sources --graph > out/graph.txt
ansible-inventory $sources --graph --vars > out/graph-vars.txt
ansible-inventory $sources --list > out/list.json
ansible-inventory $sources --host web3 > out/web3.json
