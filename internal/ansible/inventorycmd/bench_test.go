package inventorycmd

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"labctl/internal/event"
	"labctl/internal/need"
	"labctl/internal/tool"
)

// fleet writes an inventory with a group and a group_vars file for every 100 hosts, and a host_vars file for every tenth.
func fleet(b *testing.B, hosts int) string {
	dir := b.TempDir()
	files := map[string]string{"group_vars/all.yml": "owner: ops\nntp: [a, b]\n"}
	var source, parent strings.Builder
	for i := range hosts {
		if i%100 == 0 {
			fmt.Fprintf(&source, "[rack%d]\n", i/100)
			fmt.Fprintf(&parent, "rack%d\n", i/100)
			files[fmt.Sprintf("group_vars/rack%d.yml", i/100)] = fmt.Sprintf("rack: %d\nport: 8080\n", i/100)
		}
		if i%10 == 0 {
			files[fmt.Sprintf("host_vars/node%d.yml", i)] = "port: 9090\n"
		}
		fmt.Fprintf(&source, "node%d ansible_host=10.0.%d.%d weight=%d\n", i, i/250, i%250, i%7)
	}
	files["hosts"] = source.String() + "[prod:children]\n" + parent.String()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			b.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	return dir
}

func BenchmarkList(b *testing.B) {
	for _, hosts := range []int{1000, 10000} {
		args := []string{"-i", fleet(b, hosts), "--list"}
		b.Run(fmt.Sprint("builtin/", hosts), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if status := Main(b.Context(), tool.Call{Args: args, Stdout: io.Discard, Stderr: os.Stderr, Emit: func(event.Event) {}}); status != 0 {
					b.Fatal("exit status", status)
				}
			}
		})
		b.Run(fmt.Sprint("ansible-core/", hosts), func(b *testing.B) {
			program := filepath.Join(need.Reference(b), "current", "bin", "ansible-inventory")
			for b.Loop() {
				if err := exec.Command(program, args...).Run(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
