teams = ["@@team@@"]
