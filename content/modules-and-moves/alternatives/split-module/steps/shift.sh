tofu plan -var 'teams=["api","data"]'
