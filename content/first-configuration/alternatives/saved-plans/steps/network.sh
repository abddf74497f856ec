terraform plan -out=a.tfplan
terraform apply a.tfplan
