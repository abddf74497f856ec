# Your commands for the step "rebuild".
