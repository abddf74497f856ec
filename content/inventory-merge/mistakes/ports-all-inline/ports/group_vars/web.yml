# The port is under [web:vars] instead.
