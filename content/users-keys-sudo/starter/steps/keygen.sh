# Your commands for the step "keygen".
