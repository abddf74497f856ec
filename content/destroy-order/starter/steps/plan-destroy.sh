# Your commands for the step "plan-destroy".
