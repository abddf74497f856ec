# The firewall already allows port 8443, which someone once drew from 8000 to 8999.
resource "random_integer" "port" {
  min = 8000
  max = 8999
}

import {
  to = random_integer.port
  id = "8443,8000,8999"
}
