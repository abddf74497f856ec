tofu init
tofu apply -auto-approve
