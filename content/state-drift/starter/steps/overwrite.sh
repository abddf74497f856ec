# Your commands for the step "overwrite".
