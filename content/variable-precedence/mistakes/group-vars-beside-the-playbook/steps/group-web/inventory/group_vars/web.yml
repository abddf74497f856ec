# It is beside the playbook instead.
