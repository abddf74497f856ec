# Your commands for the step "gone".
