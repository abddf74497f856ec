ansible all -b -a whoami
