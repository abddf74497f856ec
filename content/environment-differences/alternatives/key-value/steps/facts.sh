ansible legacy -m setup
