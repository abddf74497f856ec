# Your commands for the step "reload-misses".
