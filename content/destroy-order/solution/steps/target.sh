tofu destroy -target=local_file.database -auto-approve
tofu plan
