tofu plan -refresh-only -out=accept.tfplan
tofu apply accept.tfplan
tofu plan
