tofu plan -out=rebuild.tfplan
tofu apply rebuild.tfplan
