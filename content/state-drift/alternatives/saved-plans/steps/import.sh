tofu plan -out=import.tfplan
tofu apply import.tfplan
tofu plan
