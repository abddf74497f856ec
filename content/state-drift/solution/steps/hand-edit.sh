tofu plan -refresh-only
cat app.conf
tofu state list
