set -e
tofu init -input=false
tofu validate
tofu apply -auto-approve -target=local_file.database
tofu apply -auto-approve
tofu plan
