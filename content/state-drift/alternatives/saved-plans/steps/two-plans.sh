tofu plan -refresh=false -out=./fast.tfplan
tofu show -json fast.tfplan > fast.json
tofu plan -out=./full.tfplan
tofu show -json full.tfplan > full.json
diff <(jq keys fast.json) <(jq keys full.json)
