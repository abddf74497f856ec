module "team" {
  source   = "./modules/team"
  for_each = toset(var.teams)

  team   = each.key
  suffix = var.suffix
}

output "buckets" {
  value = { web = "web-@@id@@", api = "api-@@id@@", data = "data-@@id@@" }
}
