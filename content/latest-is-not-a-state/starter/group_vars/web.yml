# The version that the shop was tested with. Quoted, or YAML would read 1.10 as the number 1.1.
pricer_version: "1.1"
