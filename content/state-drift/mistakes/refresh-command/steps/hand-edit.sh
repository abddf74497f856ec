tofu refresh
tofu plan -refresh-only
