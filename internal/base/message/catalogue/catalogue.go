// Package catalogue holds the files that package message reads. It is a package of its own so that
// rewording a message does not recompile all that imports message.
package catalogue

import "embed"

// Files has a file for each area.
//
//go:embed *.toml
var Files embed.FS
