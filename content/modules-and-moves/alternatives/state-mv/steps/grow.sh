terraform apply -auto-approve -var 'teams=["web","api","data","@@team@@"]'
