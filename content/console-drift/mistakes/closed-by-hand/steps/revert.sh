aws ec2 revoke-security-group-ingress --group-name web --protocol tcp --port @@port@@ --cidr 0.0.0.0/0
tofu apply -auto-approve
