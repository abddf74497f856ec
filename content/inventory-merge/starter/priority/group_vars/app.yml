color: green
ansible_group_priority: 10
