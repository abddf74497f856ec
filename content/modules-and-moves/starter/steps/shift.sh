# Your commands for the step "shift".
