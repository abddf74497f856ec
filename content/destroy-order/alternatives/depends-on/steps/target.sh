terraform apply -destroy -target local_file.database -auto-approve
terraform plan -detailed-exitcode
