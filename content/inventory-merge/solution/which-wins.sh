set -o pipefail
ansible-inventory -i "$1" --host "$2" |
  jq -r --arg name "$3" 'if has($name) then .[$name] else error("nothing sets \($name)") end'
