tofu destroy -auto-approve
