tofu plan -out=fast.tfplan
tofu plan -out=full.tfplan
tofu show -json fast.tfplan | jq -c 'keys, (.resource_changes[] | [.address, .change.actions])'
tofu show -json full.tfplan | jq -c 'keys, (.resource_changes[] | [.address, .change.actions])'
