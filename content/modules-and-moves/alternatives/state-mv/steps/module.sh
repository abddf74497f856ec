terraform init
terraform state mv 'aws_s3_bucket.team["web"]' 'module.team["web"].aws_s3_bucket.this'
terraform state mv 'aws_s3_bucket.team["api"]' 'module.team["api"].aws_s3_bucket.this'
terraform state mv 'aws_s3_bucket.team["data"]' 'module.team["data"].aws_s3_bucket.this'
terraform apply -auto-approve
