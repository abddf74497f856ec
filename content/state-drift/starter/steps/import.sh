# Your commands for the step "import".
