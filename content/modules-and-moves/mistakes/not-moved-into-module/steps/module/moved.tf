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
