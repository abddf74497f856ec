# Your commands for the step "serial".
