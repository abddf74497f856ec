locals {
  database = local_file.database.id
  app      = { checksum = local_file.app.content_sha256 }
}

resource "local_file" "worker" {
  filename = "out/worker.txt"
  content  = jsonencode(local.app)
}

resource "local_file" "app" {
  filename = "out/app.txt"
  content  = format("app on %s\n", local.database)
}

resource "local_file" "database" {
  filename = "out/database.txt"
  content  = "database on ${local_file.network.filename}\n"
}

resource "local_file" "network" {
  filename = "out/network.txt"
  content  = "network\n"
}

output "base" {
  value = local_file.network.filename
}

output "top" {
  value = local_file.worker.filename
}
