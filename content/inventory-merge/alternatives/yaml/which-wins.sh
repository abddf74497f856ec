ansible-inventory -i "$1" --host "$2" 2>/dev/null | jq -er --arg name "$3" 'select(has($name)) | .[$name] | tostring'
