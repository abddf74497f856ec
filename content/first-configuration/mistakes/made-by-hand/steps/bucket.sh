tofu init
aws s3 mb s3://site-@@id@@
tofu apply -auto-approve
