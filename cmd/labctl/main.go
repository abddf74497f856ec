// Labctl runs hands-on labs and grades them.
package main

import (
	"os"

	"labctl/internal/engines"
)

func main() {
	if name := engines.NameOf(os.Args[0]); engines.Table[name] != nil {
		os.Exit(engines.RunAlone(name, os.Args[1:]))
	}
	os.Exit(2)
}
