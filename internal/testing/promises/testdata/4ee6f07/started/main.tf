resource "local_file" "greeting" {
  filename = "greeting.txt"
  content  = "Hello\n"
}
