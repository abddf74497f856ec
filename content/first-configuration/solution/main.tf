resource "aws_s3_bucket" "site" {
  bucket = "site-@@id@@"

  tags = {
    Team = "@@team@@"
  }
}
