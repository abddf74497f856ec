# Your commands for the step "locked".
