ansible-playbook --extra-vars '{"svc_tier": "extra"}' site.yml
