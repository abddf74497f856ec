terraform apply -auto-approve ./destroy.tfplan
