resource "local_file" "worker" {
  filename   = "${path.module}/out/worker.txt"
  content    = "worker"
  depends_on = [local_file.app]
}

resource "local_file" "app" {
  filename   = "./out/app.txt"
  content    = "app"
  depends_on = [local_file.database]
}
