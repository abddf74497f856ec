import {
  id = join(",", [8443, 8000, 8999])
  to = random_integer.port
}
