terraform apply -refresh-only -auto-approve
terraform apply -auto-approve
