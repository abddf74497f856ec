terraform init && echo yes | terraform apply
