package kit

import (
	"context"
	"errors"
	"strings"

	"labctl/internal/engine/ansible/vault"
)

// Host is what a module's control half needs from the executor, for one task on one host.
// An error from any method ends the module and reaches the executor as it is.
type Host interface {
	// Name is the host's inventory name.
	Name() string
	// Find looks for a file or folder on the task's search path, trying the subfolder ("files" or
	// "templates") first in each place. It returns the absolute path, or "" and the paths that it tried.
	Find(subfolder, name string) (path string, tried []string)
	// BaseDir is the playbook's folder, in which a relative destination on the control node lies.
	BaseDir() string
	// Decrypt opens the content of a file that starts with $ANSIBLE_VAULT.
	Decrypt(path string, content []byte) ([]byte, error)
	// Render renders the template file at an absolute path with the task's variables.
	Render(path string, options TemplateOptions) (string, error)
	// Variable returns a variable's templated value, or false if it is not defined.
	Variable(name string) (any, bool)
	// Connection says what the requests go to.
	Connection() Connection
	// Send hands a request to the Worker on the host's node, as the task's account, and returns its reply.
	Send(ctx context.Context, request []byte) ([]byte, error)
}

// Connection is a way of reaching a host.
type Connection int

// The connections.
const (
	ToNode   Connection = iota // a node without sshd, which answers at once or never
	ToServer                   // a node that can be down for a while
	Local                      // the control node itself
)

// TemplateOptions are the template module's settings. Every field is filled in.
type TemplateOptions struct {
	Dest                       string // as written, for template_destpath
	TrimBlocks, LstripBlocks   bool
	Newline                    string // "\n", "\r" or "\r\n"
	BlockStart, BlockEnd       string
	VariableStart, VariableEnd string
	CommentStart, CommentEnd   string
}

// Control is one run of a module's control half.
type Control struct {
	Args
	Context     context.Context
	Host        Host
	Check, Diff bool

	// Remote runs the module's node half. A failure there is a result, not an error.
	// Data is the content of a file, on its way in either direction.
	Remote func(args Args, data []byte) (Result, []byte, error)
	// Ask is Remote for a question, which is answered at once even in an async task.
	Ask func() (Result, error)
	// Delegate runs another module in this one's place, with the arguments as the user gave them,
	// less those dropped. It returns false if no module has that name.
	Delegate func(name string, drop ...string) (Result, bool, error)
}

// Source finds a file or folder on the control node, and fails as Ansible does if there is none.
func (c *Control) Source(subfolder, name string) (string, error) {
	path, tried := c.Host.Find(subfolder, name)
	if path != "" {
		return path, nil
	}
	return "", Fail("Could not find or access '%s'\nSearched in:\n\t%s on the Ansible Controller.", name, strings.Join(tried, "\n\t"))
}

// Read returns a file of the control node, decrypted unless the task says decrypt: false.
func (c *Control) Read(path string) ([]byte, error) {
	content, err := ReadFile(path)
	if err != nil || !c.Bool("decrypt") || !vault.IsEncrypted(content) {
		return content, err
	}
	if content, err = c.Host.Decrypt(path, content); err != nil {
		return nil, HostError{Err: err}
	}
	return content, nil
}

// HostError carries an error of the Host past the code that turns errors into failed results.
type HostError struct{ Err error }

func (h HostError) Error() string { return h.Err.Error() }

// IsHostError reports whether an error is the Host's, as when the node cannot be reached.
func IsHostError(err error) bool {
	_, is := errors.AsType[HostError](err)
	return is
}
