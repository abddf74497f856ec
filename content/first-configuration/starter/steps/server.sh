# Your commands for the step "server".
