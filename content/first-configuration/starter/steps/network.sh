# Your commands for the step "network".
