ansible-inventory -i "$1" --host "$2" | jq -r ".$3"
