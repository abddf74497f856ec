tofu plan -lock=false
