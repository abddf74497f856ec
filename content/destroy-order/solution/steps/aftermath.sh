jq -c '{serial, lineage, resources: [.resources[].name], outputs: (.outputs | keys)}' terraform.tfstate.backup terraform.tfstate
