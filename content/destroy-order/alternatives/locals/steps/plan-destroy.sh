tofu plan -destroy -out="$PWD/destroy.tfplan"
tofu show destroy.tfplan
tofu show -json destroy.tfplan | jq -r '.resource_changes[].address'
