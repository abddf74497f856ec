tofu destroy -auto-approve
aws s3 ls
