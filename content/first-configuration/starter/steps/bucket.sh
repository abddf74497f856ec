# Your commands for the step "bucket".
