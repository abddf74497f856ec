#!/bin/bash
# The team's old way: it works every time it is run.
ssh 192.168.1.21 'mkdir -p /tmp/legacy && echo "max_clients 100" >> /tmp/legacy/app.conf'
