teams = ["@@team@@", "web", "api", "data"]
