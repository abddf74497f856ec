# Describe the bucket that already exists here.
