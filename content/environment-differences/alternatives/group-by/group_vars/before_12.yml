encryption_key: ssl
