# Declare local_file.greeting here.
