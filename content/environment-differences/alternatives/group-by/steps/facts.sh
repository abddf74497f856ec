for host in fresh legacy; do
  ansible "$host" -m ansible.builtin.gather_facts | grep -E 'distribution_major|conf_dir'
done
