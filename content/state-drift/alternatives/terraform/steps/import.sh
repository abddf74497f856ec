terraform import random_integer.port 8443,8000,8999
terraform apply -auto-approve
