---
galaxy_info:
  author: your name
  description: what the role does
  license: MIT
  min_ansible_version: "2.17"
  galaxy_tags: []

# Roles that run before this one.
dependencies: []
