echo yes | terraform init -migrate-state -backend-config=bucket=state-@@id@@ -backend-config=key=web.tfstate -backend-config=region=us-east-1
