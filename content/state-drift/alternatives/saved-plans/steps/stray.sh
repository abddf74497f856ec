tofu plan -refresh-only
tofu plan
