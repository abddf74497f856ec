// Package python behaves as the parts of Python's standard library do on which Ansible's own behaviour
// rests: fnmatch, glob, shlex, configparser, codecs, and os.path's tests and expansions.
// Regular expressions are in the package pyre.
//
// The tests hold it to answers that testdata/record.py recorded from Python.
package python
