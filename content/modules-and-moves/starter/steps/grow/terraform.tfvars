# Values for the variables.
