# Your commands for the step "grow".
