terraform init && terraform plan -out=create.tfplan && terraform apply create.tfplan
