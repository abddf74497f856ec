# Your commands for the step "baseline".
