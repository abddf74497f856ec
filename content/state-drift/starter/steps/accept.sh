# Your commands for the step "accept".
