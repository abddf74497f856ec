tofu init
tofu apply -auto-approve
tofu state list
