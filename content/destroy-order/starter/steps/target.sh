# Your commands for the step "target".
