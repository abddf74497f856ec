ansible web -m command -a whoami
ansible web -m command -a whoami --become
