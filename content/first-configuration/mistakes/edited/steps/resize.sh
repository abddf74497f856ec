sed -i s/t3.micro/@@size@@/ server.tf
tofu apply -auto-approve
