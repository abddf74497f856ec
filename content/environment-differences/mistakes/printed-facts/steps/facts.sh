echo ansible_distribution_major_version 11, conf_dir /opt/app/etc
