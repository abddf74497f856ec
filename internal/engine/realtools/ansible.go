package realtools

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"labctl/internal/engine/ansible/python"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/wire"
)

//go:embed plugins
var plugins embed.FS

// startAnsible does what an installed ansible-* script does. Its arguments are the packages' folder,
// the module and the command's name. The first entry of sys.path would be the learner's folder.
const startAnsible = `
import importlib, sys
packages, module = sys.argv[1:3]
sys.argv = sys.argv[3:]
sys.path = [entry for entry in sys.path if entry] + [packages]
importlib.import_module("ansible.cli." + module).main()`

func (r run) ansible(ctx context.Context) int {
	program, args := onPath(r.Name), r.Args
	interpreter := r.mounted.Python
	switch {
	case program != "":
		interpreter, _ = interpreterOf(program)
	case interpreter != "" && python.Exists(interpreter) && python.Exists(r.mounted.Packages+"/ansible"):
		module := strings.TrimPrefix(r.Name, "ansible-")
		if r.Name == "ansible" {
			module = "adhoc"
		}
		program, args = interpreter, append([]string{"-c", startAnsible, r.mounted.Packages, module, wire.ShadowDir + "/" + r.Name}, args...)
	default:
		return r.missing()
	}
	if err := os.CopyFS(r.scratch, plugins); err != nil {
		fmt.Fprintln(r.Stderr, r.Name+":", err)
		return 1
	}
	events := filepath.Join(r.scratch, "events")
	settings := []string{
		"LABCTL_EVENTS=" + events, "ANSIBLE_TRANSPORT=labctl", "ANSIBLE_PIPELINING=1",
		"ANSIBLE_CONNECTION_PLUGINS=" + r.scratch + "/plugins/connection", "ANSIBLE_CALLBACK_PLUGINS=" + r.scratch + "/plugins/callback",
		// An inventory that asks for ssh by name gets the node's own, which has no sftp.
		"ANSIBLE_SSH_TRANSFER_METHOD=piped", "ANSIBLE_SSH_USETTY=0",
	}
	// A node of another image may not have this Python where the control node has it.
	if interpreter != "" && (program == interpreter || !r.mounted.MixedImages) {
		settings = append(settings, "ANSIBLE_PYTHON_INTERPRETER="+interpreter)
	}
	if r.mounted.Servers { // a later setting wins
		settings = append(settings, "ANSIBLE_TRANSPORT=ssh", "ANSIBLE_PYTHON_INTERPRETER="+wire.Python)
	}
	if r.Name == "ansible" {
		settings = append(settings, "ANSIBLE_LOAD_CALLBACK_PLUGINS=1", "ANSIBLE_STDOUT_CALLBACK=minimal")
	}
	command := r.command(ctx, program, args...)
	command.Env = append(settings, os.Environ()...)
	code := r.status(command)

	written, _ := os.ReadFile(events)
	for line := range bytes.Lines(written) {
		var e event.Event
		if json.Unmarshal(line, &e) == nil && (e.Task != nil || e.Recap != nil && r.Name != "ansible") {
			r.nameNodes(e)
			r.Emit(e)
		}
	}
	return code
}

// nameNodes replaces the addresses that the callback wrote with the nodes that they lead to.
func (r run) nameNodes(e event.Event) {
	name := func(address *string) {
		node, _ := r.Lab.Node(*address)
		*address = node.Name
	}
	if e.Task != nil {
		name(&e.Task.Node)
		name(&e.Task.RanOn)
		return
	}
	for i := range e.Recap.Hosts {
		name(&e.Recap.Hosts[i].Node)
	}
}
