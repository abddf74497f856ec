ansible-playbook -CD old/site.yml
