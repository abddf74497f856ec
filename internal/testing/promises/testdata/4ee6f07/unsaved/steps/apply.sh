# Your commands for the step "apply".
