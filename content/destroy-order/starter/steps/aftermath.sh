# Your commands for the step "aftermath".
