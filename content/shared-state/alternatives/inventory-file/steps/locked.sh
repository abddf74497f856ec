id=$(aws s3 cp s3://state-@@id@@/web.tfstate.tflock - | jq -r .ID)
terraform force-unlock -force "$id"
terraform apply -auto-approve
