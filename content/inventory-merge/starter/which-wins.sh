# Usage: bash which-wins.sh INVENTORY HOST VARIABLE
# Print the value that wins. If there is no such host or variable, print nothing and exit with a status other than 0.
echo "not written yet" >&2
exit 0
