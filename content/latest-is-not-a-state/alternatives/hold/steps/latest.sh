for run in 1 2; do ansible-playbook -l web1 latest.yml; done
ssh web1 dpkg-query -W pricer
