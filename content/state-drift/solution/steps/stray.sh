ls *.conf
tofu plan
