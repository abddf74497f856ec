rm terraform.tfstate
tofu apply -auto-approve
