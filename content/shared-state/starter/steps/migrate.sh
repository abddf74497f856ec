# Your commands for the step "migrate".
