# Your commands for the step "resize".
