tofu apply -auto-approve
cat app.conf
