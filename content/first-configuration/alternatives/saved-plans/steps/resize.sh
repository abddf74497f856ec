TF_VAR_instance_type=@@size@@ terraform apply -auto-approve
terraform plan
