tofu apply -refresh-only -auto-approve
jq -c '{serial, resources: [.resources[].name]}' terraform.tfstate.backup terraform.tfstate
cat app.conf
