# Your commands for the step "two-plans".
