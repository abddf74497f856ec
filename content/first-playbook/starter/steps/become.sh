# Your commands for the step "become".
