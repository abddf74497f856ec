set -e
tofu init -input=false
tofu plan -out=first.tfplan
tofu apply first.tfplan
tofu state show local_file.conf
