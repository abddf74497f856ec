mkdir lost
mv terraform.tfstate terraform.tfstate.backup lost
tofu destroy -auto-approve
ls out
