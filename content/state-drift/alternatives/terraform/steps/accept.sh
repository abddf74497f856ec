terraform apply --auto-approve --refresh-only
