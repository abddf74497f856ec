# Your commands for the step "again".
