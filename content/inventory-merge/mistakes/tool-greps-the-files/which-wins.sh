grep -rhs "^$3:" "$1/group_vars" "$1/host_vars/$2.yml" | tail -n 1 | cut -d ' ' -f 2- | grep .
