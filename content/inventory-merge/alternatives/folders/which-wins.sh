#!/bin/bash
variables=$(ansible-inventory -i "$1" --list | jq --arg host "$2" '._meta.hostvars[$host] // {}') || exit 1
if [[ $(jq --arg name "$3" 'has($name)' <<< "$variables") != true ]]; then
  echo "$2 has no $3" >&2
  exit 3
fi
jq -r --arg name "$3" '.[$name]' <<< "$variables"
