for run in first second; do
  ansible-playbook -i inventory.ini banner.yml | tee "$run.log"
done
