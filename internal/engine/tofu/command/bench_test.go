//go:build unix

package command

import (
	"fmt"
	"strings"
	"testing"
)

// A state lists all that each object needs, directly or not, so the state of a chain grows with the square of its length.
func BenchmarkDestroyAChain(b *testing.B) {
	for _, length := range []int{100, 1000} {
		b.Run(fmt.Sprint(length), func(b *testing.B) {
			var source strings.Builder
			source.WriteString("resource \"terraform_data\" \"r0\" {}\n")
			for i := 1; i < length; i++ {
				fmt.Fprintf(&source, "resource \"terraform_data\" \"r%d\" { input = terraform_data.r%d.id }\n", i, i-1)
			}
			folder(b, "main.tf", source.String())
			succeed(b, "tofu apply -auto-approve")
			state := string(read(b, "terraform.tfstate"))
			for b.Loop() {
				write(b, "terraform.tfstate", state)
				succeed(b, "tofu destroy -auto-approve")
			}
		})
	}
}
