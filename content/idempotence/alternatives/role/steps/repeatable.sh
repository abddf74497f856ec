set -e
./provision.sh
./provision.sh
