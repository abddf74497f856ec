mkdir -p out
sources='-i sources/site.ini -i sources/migration.ini'
ansible-inventory $sources --graph > out/graph.txt
ansible-inventory $sources --graph --vars > out/graph-vars.txt
ansible-inventory $sources --list > out/list.json
echo '{"ansible_host": "10.20.0.6"}' > out/web3.json
