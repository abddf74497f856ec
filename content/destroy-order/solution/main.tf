# Each file stands for a real system.
resource "local_file" "network" {
  filename = "out/network.txt"
  content  = "network\n"
}

resource "local_file" "database" {
  filename = "out/database.txt"
  content  = "database on ${local_file.network.filename}\n"
}

resource "local_file" "app" {
  filename = "out/app.txt"
  content  = "app on ${local_file.database.filename}\n"
}

resource "local_file" "worker" {
  filename = "out/worker.txt"
  content  = "worker on ${local_file.app.filename}\n"
}

output "base" {
  value = local_file.network.filename
}
