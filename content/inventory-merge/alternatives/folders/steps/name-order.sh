cat hotfix > ordered/21-hotfix
ansible-inventory -i ordered --graph --vars
