tofu init
tofu plan
aws s3 ls
tofu apply -auto-approve
aws s3 ls
tofu state list
