# Your commands for the step "configure".
