aws s3 rb --force s3://uploads-@@id@@
tofu apply -auto-approve
