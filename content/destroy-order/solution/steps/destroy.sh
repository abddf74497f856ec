tofu apply destroy.tfplan
ls out
