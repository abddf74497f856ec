variable "text" { default = "first" }
resource "random_pet" "name" {}
resource "random_password" "key" { length = 12 }
resource "local_file" "note" {
  for_each = toset(["a", "b"])
  filename = "${each.key}.txt"
  content  = "${var.text} ${random_pet.name.id}"
}
resource "terraform_data" "mark" {
  count = var.text == "first" ? 2 : 1
  input = { text = var.text, key = random_password.key.result }
}
output "name" { value = random_pet.name.id }
output "key" {
  value     = random_password.key.result
  sensitive = true
}
