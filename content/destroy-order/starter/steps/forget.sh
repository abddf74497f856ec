# Your commands for the step "forget".
