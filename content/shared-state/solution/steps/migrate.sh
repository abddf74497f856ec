tofu init -migrate-state -force-copy
tofu plan
aws s3 ls s3://state-@@id@@
