# Your commands for the step "build".
