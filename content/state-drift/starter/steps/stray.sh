# Your commands for the step "stray".
