tofu state rm local_file.conf
