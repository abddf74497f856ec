encryption_key: tls
