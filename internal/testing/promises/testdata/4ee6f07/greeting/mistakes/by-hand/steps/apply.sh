echo Hello > greeting.txt
