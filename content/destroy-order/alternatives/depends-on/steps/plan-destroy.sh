terraform plan -out destroy.tfplan -destroy
terraform show -json destroy.tfplan > plan.json
jq '.resource_changes[].name' plan.json
