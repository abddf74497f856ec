mkdir -p out
export ANSIBLE_INVENTORY=sources/site.ini,sources/migration.ini
ansible-inventory --host web3 > out/web3.json
ansible-inventory --list > out/list.json
ansible-inventory --graph --vars > out/graph-vars.txt
ansible-inventory --graph > out/graph.txt
