app:
  vars:
    ansible_group_priority: 2
