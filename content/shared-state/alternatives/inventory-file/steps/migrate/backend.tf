terraform {
  backend "s3" {
    use_lockfile = true
    encrypt      = true
  }
}
