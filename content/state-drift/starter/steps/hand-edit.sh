# Your commands for the step "hand-edit".
