ansible web -m command -a whoami
ansible web --become -m command -a "id -un"
