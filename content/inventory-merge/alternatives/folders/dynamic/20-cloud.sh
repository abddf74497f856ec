#!/bin/sh
case $1 in
--list) echo '{"web": {"hosts": ["vm2", "vm1"]}}' ;;
--host) echo '{"zone": "east"}' ;;
esac
