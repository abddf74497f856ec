# Your commands for the step "adopt".
