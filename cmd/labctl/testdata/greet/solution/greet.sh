echo hello world > greeting
