tofu apply -auto-approve
tofu state show random_integer.port
