resource "aws_s3_bucket" "uploads" {
  bucket = "uploads-@@id@@"

  tags = {
    Owner = "@@owner@@"
  }
}

import {
  to = aws_s3_bucket.uploads
  id = "uploads-@@id@@"
}
