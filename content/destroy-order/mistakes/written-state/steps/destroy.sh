tofu apply destroy.tfplan
jq '.serial += 1' terraform.tfstate > new && mv new terraform.tfstate
