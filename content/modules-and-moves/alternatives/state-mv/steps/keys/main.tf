resource "aws_s3_bucket" "team" {
  for_each = { for team in var.teams : team => team }

  bucket        = "${each.value}-${var.suffix}"
  force_destroy = true

  tags = {
    Team = each.value
  }
}
