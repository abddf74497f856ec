# Show web1's variables from both sources, so that migration.ini has the last word.
ansible-inventory -i sources/site.ini --host web1
