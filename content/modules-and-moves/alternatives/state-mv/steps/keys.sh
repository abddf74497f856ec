terraform state mv 'aws_s3_bucket.team[0]' 'aws_s3_bucket.team["web"]'
terraform state mv 'aws_s3_bucket.team[1]' 'aws_s3_bucket.team["api"]'
terraform state mv 'aws_s3_bucket.team[2]' 'aws_s3_bucket.team["data"]'
terraform plan
