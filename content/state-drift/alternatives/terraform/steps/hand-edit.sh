sed -i s/8080/9999/ app.conf
terraform plan --refresh-only
