# Run site.yml, and set svc_tier to "extra" on the command line.
ansible-playbook site.yml
