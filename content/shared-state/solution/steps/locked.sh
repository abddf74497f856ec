tofu plan
tofu force-unlock -force 5f0c1d9e-7a42-4b6e-9c13-00000000@@job@@
tofu plan
