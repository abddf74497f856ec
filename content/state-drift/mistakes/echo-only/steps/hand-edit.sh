echo "Note: Objects have changed outside of OpenTofu"
echo "  # local_file.conf has been deleted"
