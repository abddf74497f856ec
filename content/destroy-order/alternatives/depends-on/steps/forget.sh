rm -f terraform.tfstate*
terraform apply -destroy -auto-approve
