# Write the greeting.
