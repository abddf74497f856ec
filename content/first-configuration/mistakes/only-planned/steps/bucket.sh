tofu init
tofu plan
