# Your commands for the step "notice".
