tofu plan -destroy -target=local_file.database -out=target.tfplan
tofu apply target.tfplan
tofu plan -out=rest.tfplan
tofu show rest.tfplan
