# Your commands for the step "chain".
