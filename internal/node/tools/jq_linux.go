package tools

import (
	"os"

	"github.com/itchyny/gojq/cli"
)

// jq is gojq's own command, which reads os.Args.
func jq(args []string) int {
	// gojq always sorts keys, and so lacks the option that asks for it.
	os.Args = os.Args[:1]
	for _, arg := range args {
		if arg != "-S" && arg != "--sort-keys" {
			os.Args = append(os.Args, arg)
		}
	}
	return cli.Run()
}
