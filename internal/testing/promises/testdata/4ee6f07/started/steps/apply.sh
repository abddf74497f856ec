# Your commands for the step "apply".
tofu init
tofu apply -auto-approve
