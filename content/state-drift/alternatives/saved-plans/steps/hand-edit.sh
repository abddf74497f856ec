tofu plan -refresh-only -out=drift.tfplan
tofu show drift.tfplan
tofu plan
