# Your commands for the step "repeatable".
