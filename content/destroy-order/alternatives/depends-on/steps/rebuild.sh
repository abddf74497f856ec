echo yes | terraform apply
