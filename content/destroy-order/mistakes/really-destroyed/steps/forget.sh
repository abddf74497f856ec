tofu destroy -auto-approve
rm terraform.tfstate terraform.tfstate.backup
tofu destroy -auto-approve
