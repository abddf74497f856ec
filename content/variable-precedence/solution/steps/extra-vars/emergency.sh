ansible-playbook site.yml -e svc_tier=extra
