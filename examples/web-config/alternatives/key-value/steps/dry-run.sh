ansible-playbook -CD --inventory=inventory.ini --limit 192.168.1.22 site.yml
