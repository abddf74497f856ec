terraform {
  backend "s3" {
    bucket       = "state-@@id@@"
    key          = "web.tfstate"
    region       = "us-east-1"
  }
}
