tofu state show aws_security_group.web
tofu plan -refresh-only
