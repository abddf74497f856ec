# Your commands for the step "shell".
