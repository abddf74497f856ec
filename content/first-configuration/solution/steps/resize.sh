tofu apply -auto-approve -var instance_type=@@size@@
