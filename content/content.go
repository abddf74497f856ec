// Package content holds the built-in labs, a folder each. It is data only.
package content

import "embed"

// Labs has one folder for each built-in lab.
//
//go:embed all:*
var Labs embed.FS
