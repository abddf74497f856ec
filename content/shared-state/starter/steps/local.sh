# Your commands for the step "local".
