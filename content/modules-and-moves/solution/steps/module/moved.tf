moved {
  from = aws_s3_bucket.team[0]
  to   = aws_s3_bucket.team["web"]
}

moved {
  from = aws_s3_bucket.team[1]
  to   = aws_s3_bucket.team["api"]
}

moved {
  from = aws_s3_bucket.team[2]
  to   = aws_s3_bucket.team["data"]
}

moved {
  from = aws_s3_bucket.team["web"]
  to   = module.team["web"].aws_s3_bucket.this
}

moved {
  from = aws_s3_bucket.team["api"]
  to   = module.team["api"].aws_s3_bucket.this
}

moved {
  from = aws_s3_bucket.team["data"]
  to   = module.team["data"].aws_s3_bucket.this
}
