variable "teams" {
  type    = list(string)
  default = ["web", "api", "data"]
}

variable "suffix" {
  description = "Makes the names of the buckets unique in the world."
  type        = string
  default     = "@@id@@"
}
