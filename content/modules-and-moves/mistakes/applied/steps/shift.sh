tofu apply -auto-approve -var 'teams=["api","data"]'
