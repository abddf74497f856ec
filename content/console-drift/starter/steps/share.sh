# Your commands for the step "share".
