rm terraform.tfstate*
tofu init -reconfigure
tofu apply -auto-approve
