resource "aws_s3_bucket" "team" {
  for_each = toset(var.teams)

  bucket        = "${each.key}-${var.suffix}"
  force_destroy = true

  tags = {
    Team = each.key
  }
}
