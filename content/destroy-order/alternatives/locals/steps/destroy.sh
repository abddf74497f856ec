tofu show destroy.tfplan
tofu apply destroy.tfplan
tofu state list
