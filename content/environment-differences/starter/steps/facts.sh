# Your commands for the step "facts".
