//go:build linux

// Bench runs labctl and the real tools side by side, and prints the table of docs/performance.md.
// Run it from the root of the checkout, after scripts/install-reference:
//
//	go run ./internal/testing/bench [grade|docker|tofu|cloud|inventory|servers|watch|class|course]...
package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// bench is a scratch folder that holds a static labctl, with a link for each of its tools.
type bench struct {
	dir, labctl, reference string
	playbook               *timing // the real ansible-playbook's, which two rows share
}

var benchmarks = []struct {
	name string
	run  func(*bench) error
}{
	{"grade", func(b *bench) error { return b.grade("sandbox", 30) }},
	{"docker", func(b *bench) error { return b.grade("docker", 7) }},
	{"tofu", (*bench).tofu},
	{"cloud", (*bench).cloud},
	{"inventory", (*bench).inventory},
	{"servers", (*bench).servers},
	{"watch", (*bench).watch},
	// These come last. They make this process large, and the kernel counts that in the peak of each child.
	{"class", (*bench).class},
	{"course", (*bench).course},
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(chosen []string) error {
	if len(chosen) == 3 && chosen[0] == isolated {
		return (&bench{dir: chosen[1], reference: chosen[2]}).isolatedCloud()
	}
	dir, err := os.MkdirTemp("", "labctl-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	home, _ := os.UserHomeDir()
	b := &bench{dir: dir, labctl: dir + "/bin/labctl", reference: cmp.Or(os.Getenv("LABCTL_REFERENCE"), home+"/.cache/labctl-reference")}
	if _, err := os.Stat(b.reference + "/cli.tfrc"); err != nil {
		return errors.New("the real tools are missing: run scripts/install-reference")
	}
	build := exec.Command("go", "build", "-o", b.labctl, "./cmd/labctl")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	if err := errors.Join(build.Run(), os.Symlink("labctl", dir+"/bin/tofu"), os.Symlink("labctl", dir+"/bin/ansible-inventory")); err != nil {
		return err
	}

	processors, _ := os.ReadFile("/proc/cpuinfo")
	_, model, _ := strings.Cut(string(processors), "model name\t: ")
	model, _, _ = strings.Cut(model, "\n")
	fmt.Printf("%d cores of %s, %s. Times are medians.\n\n", runtime.NumCPU(), model, runtime.Version())
	fmt.Println("| Work | labctl | Its peak memory | Real tool | Its peak memory | Ratio |\n|---|--:|--:|--:|--:|--:|")
	var failures []error
	for _, benchmark := range benchmarks {
		if len(chosen) == 0 || slices.Contains(chosen, benchmark.name) {
			if err := benchmark.run(b); err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", benchmark.name, err))
			}
		}
	}
	return errors.Join(failures...)
}

// folder makes a scratch folder from layers of the checkout, each laid over the last.
func (b *bench) folder(name string, layers ...string) (string, error) {
	dir := filepath.Join(b.dir, name)
	err := os.MkdirAll(dir, 0o755)
	for _, layer := range layers {
		err = errors.Join(err, exec.Command("cp", "-R", layer+"/.", dir).Run())
	}
	return dir, err
}
