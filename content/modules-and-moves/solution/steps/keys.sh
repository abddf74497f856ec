tofu plan
tofu apply -auto-approve
tofu state list
