# Your commands for the step "audit".
