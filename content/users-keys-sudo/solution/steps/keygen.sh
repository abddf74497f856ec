ssh-keygen -t ed25519 -N '' -f ~/.ssh/@@newcomer@@
