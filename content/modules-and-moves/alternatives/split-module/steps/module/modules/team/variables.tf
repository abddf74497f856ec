variable "name" {}

variable "tags" {
  type = map(string)
}
