tofu apply -auto-approve
tofu output web_ip
