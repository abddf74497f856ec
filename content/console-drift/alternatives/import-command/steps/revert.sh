terraform plan -out=fix.tfplan
terraform apply fix.tfplan
terraform plan
