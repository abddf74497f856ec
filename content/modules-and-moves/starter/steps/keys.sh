# Your commands for the step "keys".
