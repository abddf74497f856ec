jq '.serial += 1' terraform.tfstate > new && mv new terraform.tfstate
