---
# The versions of ansible-core that the collection works with.
# requires_ansible: ">=2.17"
