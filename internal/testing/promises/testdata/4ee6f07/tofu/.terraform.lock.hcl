# Written by "tofu init". Commit it; the next init may undo edits.

provider "registry.opentofu.org/hashicorp/local" {
  version = "2.9.0"
}

provider "registry.opentofu.org/hashicorp/random" {
  version = "3.9.0"
}
