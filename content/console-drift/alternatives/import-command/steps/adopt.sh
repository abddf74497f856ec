terraform import aws_s3_bucket.uploads uploads-@@id@@
