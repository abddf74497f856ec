resource "aws_s3_bucket" "team" {
  for_each = toset(var.teams)

  bucket        = "${each.key}-${var.suffix}"
  force_destroy = true

  tags = {
    Team = each.key
  }
}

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
