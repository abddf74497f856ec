aws s3api create-bucket --bucket state-@@id@@
aws s3api put-bucket-versioning --bucket state-@@id@@ --versioning-configuration Status=Enabled
