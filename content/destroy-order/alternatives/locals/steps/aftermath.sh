tofu show
tofu state list -state=terraform.tfstate.backup
