# Describe the VPC and the subnet here.
