# Each file stands for a real system.
resource "local_file" "network" {
  filename = "out/network.txt"
  content  = "network\n"
}

resource "local_file" "database" {
  filename = "out/database.txt"
  content  = "database on ${local_file.network.filename}\n"
}

# Add app, on the database, and worker, on the app.

output "base" {
  value = local_file.network.filename
}
