tofu apply -refresh-only -auto-approve
