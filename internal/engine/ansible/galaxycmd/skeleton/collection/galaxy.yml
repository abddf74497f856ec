namespace: NAMESPACE
name: NAME
version: 1.0.0
readme: README.md
authors:
  - your name
description: what the collection is for
license:
  - MIT
tags: []
# Other collections that it needs, each with a range of versions.
dependencies: {}
# Patterns of files to leave out of the archive.
build_ignore: []
