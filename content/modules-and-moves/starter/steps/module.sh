# Your commands for the step "module".
