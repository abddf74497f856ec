terraform apply --auto-approve
