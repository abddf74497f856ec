# Your commands for the step "latest".
