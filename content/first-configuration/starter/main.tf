# Describe the bucket here.
