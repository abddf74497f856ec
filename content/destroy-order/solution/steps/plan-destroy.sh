tofu plan -destroy -out=destroy.tfplan
tofu show -json destroy.tfplan | jq -r '.resource_changes[] | select(.change.actions == ["delete"]) | .name'
