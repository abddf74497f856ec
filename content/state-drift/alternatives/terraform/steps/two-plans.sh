terraform plan -out full.tfplan
terraform plan -out fast.tfplan -refresh=false
for plan in fast full; do terraform show -json $plan.tfplan | jq keys; done
