aws s3 ls
tofu plan
tofu apply -auto-approve
