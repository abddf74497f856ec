tofu apply -auto-approve
