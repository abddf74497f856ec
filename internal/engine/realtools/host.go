// Package realtools runs the real ansible-core, OpenTofu and Terraform in a lab, in place of the
// built-in engines, and turns their machine-readable output into the same events.
package realtools

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/engine/ansible/python"
	"labctl/internal/protocol/wire"
)

// Find describes the real tools on the host's PATH, and lists what must be mounted for them to run.
// On a host that is not Linux it finds none: they would not run in a node.
func Find(ctx context.Context) (wire.RealTools, error) {
	found := wire.RealTools{Programs: map[string]string{}, HomeLinks: map[string]string{}}
	if runtime.GOOS != "linux" {
		return found, nil
	}
	home, _ := os.UserHomeDir()
	var shared []string // folders of the user's home in which the tools look by themselves
	if script := onPath("ansible-playbook"); script != "" {
		if err := findAnsible(ctx, script, home, &found); err != nil {
			return found, message.New("machine.ansible-not-located").With("Script", script).WithMessage("Cause", message.Of(err))
		}
		shared = append(shared, ".ansible/collections", ".ansible/roles")
	}
	var unusable error
	for _, name := range []string{"tofu", "terraform"} {
		command := onPath(name)
		if command == "" {
			continue
		}
		program, err := programBehind(ctx, command)
		if err != nil {
			unusable = err
			continue
		}
		found.Programs[name], found.Mounts = program, append(found.Mounts, program)
	}
	// A version manager leaves shims for tools that it has not installed. They matter only if there is nothing else.
	if unusable != nil && len(found.Programs) == 0 && found.Python == "" {
		return found, unusable
	}
	// A configuration that is named may be meant for the tofu in an image.
	if len(found.Programs) > 0 || os.Getenv("TF_CLI_CONFIG_FILE") != "" {
		if err := findCLIConfig(home, &found); err != nil {
			return found, err
		}
		shared = append(shared, ".terraform.d/plugins")
	}
	for _, dir := range shared {
		if path := filepath.Join(home, dir); python.Exists(path) {
			found.HomeLinks[dir], found.Mounts = path, append(found.Mounts, path)
		}
	}
	found.Mounts = outermost(found.Mounts)
	return found, nil
}

// onPath finds a program that is not labctl under that name. A link is not followed, since a launcher goes by its name.
func onPath(name string) string {
	self, _ := os.Stat("/proc/self/exe")
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		path := filepath.Join(dir, name)
		if target, err := filepath.EvalSymlinks(path); err != nil || !filepath.IsAbs(path) || filepath.Base(target) == "labctl" {
			continue
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 && !os.SameFile(info, self) {
			return path
		}
	}
	return ""
}

// interpreterOf returns the Python that runs a script.
func interpreterOf(script string) (string, error) {
	text, err := os.ReadFile(script)
	if err != nil {
		return "", err
	}
	// Where the path is too long for a #! line, pip and conda name it on the second.
	lines := bytes.SplitN(text, []byte("\n"), 3)
	named := regexp.MustCompile(`[^\s"'!]*python[\d.]*\b`).FindAll(bytes.Join(lines[:min(2, len(lines))], []byte("\n")), 1)
	if named == nil {
		return "", message.New("machine.not-real-ansible")
	}
	return exec.LookPath(string(named[0]))
}

const describePython = `
import importlib.util, json, os, sys, sysconfig
print(json.dumps({
    "Packages": os.path.dirname(os.path.dirname(importlib.util.find_spec("ansible").origin)),
    "Prefixes": [sys.prefix, sys.base_prefix],
    "Parts": [os.path.realpath(sys.executable), sysconfig.get_path("stdlib"),
              os.path.join(sysconfig.get_config_var("LIBDIR") or "", sysconfig.get_config_var("INSTSONAME") or "none")],
}))`

func findAnsible(ctx context.Context, script, home string, found *wire.RealTools) (err error) {
	found.Python, err = interpreterOf(script)
	if err != nil {
		return err
	}
	command := exec.CommandContext(ctx, found.Python, "-c", describePython)
	command.Dir = "/" // Python imports from the current folder, which may be a learner's
	output, err := command.Output()
	var installed struct {
		Packages        string
		Prefixes, Parts []string
	}
	if err == nil {
		err = json.Unmarshal(output, &installed)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", found.Python, err)
	}
	found.Packages, found.Mounts = installed.Packages, append(found.Mounts, installed.Packages, found.Python)
	for _, prefix := range installed.Prefixes {
		// These hold much besides Python, so only its own parts are taken from them.
		if isUnder(home, prefix) || slices.Contains([]string{"/usr", "/usr/local", "/opt", filepath.Join(home, ".local")}, prefix) {
			found.Mounts = append(found.Mounts, slices.DeleteFunc(slices.Clone(installed.Parts), func(part string) bool { return !python.Exists(part) })...)
		} else {
			found.Mounts = append(found.Mounts, prefix)
		}
	}
	return nil
}

func findCLIConfig(home string, found *wire.RealTools) error {
	candidates := []string{os.Getenv("TF_CLI_CONFIG_FILE"), filepath.Join(home, ".tofurc"), filepath.Join(home, ".terraformrc")}
	i := slices.IndexFunc(candidates, python.Exists)
	if i < 0 {
		return nil
	}
	path, err := filepath.Abs(candidates[i])
	if err != nil {
		return err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if info, err := os.Stat(path); err != nil || info.Mode()&0o004 == 0 || regexp.MustCompile(`(?m)^\s*credentials`).Match(text) {
		return message.New("machine.private-tofu-config").With("Path", path)
	}
	found.CLIConfig, found.Mounts = path, append(found.Mounts, path)
	for _, mirror := range regexp.MustCompile(`filesystem_mirror\s*\{[^}]*?\bpath\s*=\s*"(/[^"]+)"`).FindAllSubmatch(text, -1) {
		if python.Exists(string(mirror[1])) {
			found.Mounts = append(found.Mounts, filepath.Clean(string(mirror[1])))
		}
	}
	return nil
}

func isUnder(path, dir string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}

// outermost drops each path that another holds, and those in the part of /usr that a sandbox has already.
func outermost(paths []string) []string {
	slices.Sort(paths)
	var kept []string
	for _, path := range paths {
		system := isUnder(path, "/usr") && !isUnder(path, "/usr/local") || isUnder(path, "/bin") || isUnder(path, "/lib")
		if !system && !slices.ContainsFunc(kept, func(dir string) bool { return isUnder(path, dir) }) {
			kept = append(kept, path)
		}
	}
	return kept
}
