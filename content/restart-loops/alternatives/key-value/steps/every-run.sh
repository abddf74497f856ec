for run in 1 2; do ansible-playbook nightly.yml; done
