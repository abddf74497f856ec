module "team" {
  source   = "./modules/team"
  for_each = toset(var.teams)

  name = "${each.value}-${var.suffix}"
  tags = { Team = each.value }
}

output "buckets" {
  value = { for name, team in module.team : name => team.id }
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
