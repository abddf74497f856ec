#!/bin/bash
ansible-playbook "$1"
exit 1
