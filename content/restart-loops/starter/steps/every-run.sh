# Your commands for the step "every-run".
