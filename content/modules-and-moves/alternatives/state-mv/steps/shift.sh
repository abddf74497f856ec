TF_VAR_teams='["api","data"]' terraform plan
terraform plan
