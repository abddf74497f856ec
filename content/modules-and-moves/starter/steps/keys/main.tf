resource "aws_s3_bucket" "team" {
  count = length(var.teams)

  bucket        = "${var.teams[count.index]}-${var.suffix}"
  force_destroy = true

  tags = {
    Team = var.teams[count.index]
  }
}
