cp terraform.tfstate terraform.tfstate.backup
jq '.serial += 1 | del(.resources[] | select(.name == "conf"))' terraform.tfstate.backup > terraform.tfstate
tofu apply -refresh-only -auto-approve
