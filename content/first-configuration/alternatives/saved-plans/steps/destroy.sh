terraform plan -destroy -out=a.tfplan
terraform apply a.tfplan
