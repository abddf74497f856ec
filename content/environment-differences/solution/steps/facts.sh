ansible web -m setup -a 'filter=ansible_distribution*'
ansible web -m setup -a filter=ansible_local
