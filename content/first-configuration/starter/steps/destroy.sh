# Your commands for the step "destroy".
