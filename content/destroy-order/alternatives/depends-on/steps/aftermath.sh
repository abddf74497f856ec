cat terraform.tfstate.backup terraform.tfstate
