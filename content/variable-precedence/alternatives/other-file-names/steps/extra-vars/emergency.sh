#!/bin/bash
set -e
tier=extra
ansible-playbook -e "svc_tier=$tier" site.yml
