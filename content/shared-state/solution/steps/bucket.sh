aws s3 mb s3://state-@@id@@
aws s3api put-bucket-versioning --bucket state-@@id@@ --versioning-configuration Status=Enabled
