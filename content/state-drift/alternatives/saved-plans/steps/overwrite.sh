tofu plan -out=overwrite.tfplan
tofu apply overwrite.tfplan
tofu plan
