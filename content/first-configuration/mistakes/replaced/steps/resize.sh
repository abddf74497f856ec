tofu apply -auto-approve -var instance_type=@@size@@ -replace=aws_instance.web
