cp terraform.tfstate /tmp/old.tfstate
rm terraform.tfstate*
tofu init -reconfigure
tofu state push /tmp/old.tfstate
