tofu init
tofu apply -auto-approve
jq -r '.resources[] | select(.name == "conf") | .instances[0].attributes.id' terraform.tfstate
sha1sum app.conf
