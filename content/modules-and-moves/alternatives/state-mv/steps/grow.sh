echo 'teams = ["web", "api", "data", "@@team@@"]' > teams.auto.tfvars
terraform apply -auto-approve
