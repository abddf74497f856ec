rm terraform.tfstate
tofu destroy -auto-approve
