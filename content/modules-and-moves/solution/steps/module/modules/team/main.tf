variable "team" {
  type = string
}

variable "suffix" {
  type = string
}

resource "aws_s3_bucket" "this" {
  bucket        = "${var.team}-${var.suffix}"
  force_destroy = true

  tags = {
    Team = var.team
  }
}

resource "aws_s3_bucket_versioning" "this" {
  bucket = aws_s3_bucket.this.id

  versioning_configuration {
    status = "Enabled"
  }
}

output "bucket" {
  value = aws_s3_bucket.this.bucket
}
