rm terraform.tfstate terraform.tfstate.backup
tofu destroy -auto-approve
ls out
