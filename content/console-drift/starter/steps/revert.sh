# Your commands for the step "revert".
