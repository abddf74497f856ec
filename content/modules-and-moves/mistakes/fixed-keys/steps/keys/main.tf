resource "aws_s3_bucket" "team" {
  for_each = toset(["web", "api", "data"])

  bucket        = "${each.key}-${var.suffix}"
  force_destroy = true

  tags = {
    Team = each.key
  }
}
