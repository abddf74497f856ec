tofu apply -auto-approve
jq -c '{serial, lineage}' terraform.tfstate
