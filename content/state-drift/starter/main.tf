terraform {
  required_providers {
    local  = { source = "hashicorp/local" }
    null   = { source = "hashicorp/null" }
    random = { source = "hashicorp/random" }
  }
}

resource "local_file" "conf" {
  filename = "app.conf"
  content  = "port=8080\n"
}

# Stands for whatever must be redone when the file changes, such as a reload.
resource "null_resource" "reload" {
  triggers = { conf = local_file.conf.id }
}
