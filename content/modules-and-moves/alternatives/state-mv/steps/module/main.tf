module "team" {
  source   = "./modules/team"
  for_each = toset(var.teams)

  team   = each.key
  suffix = var.suffix
}

output "buckets" {
  value = { for name, team in module.team : name => team.bucket }
}
