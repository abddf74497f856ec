package python

import (
	"os"
	"os/user"
	"strconv"
	"strings"
)

// Environment looks up an environment variable, as os.LookupEnv does.
type Environment func(name string) (value string, isSet bool)

// Expand is ExpandVars and then ExpandUser, which is how Ansible reads a path.
func Expand(path string, env Environment) string { return ExpandUser(ExpandVars(path, env), env) }

// ExpandUser is os.path.expanduser: it replaces a leading ~ or ~name, unless there is no such user.
func ExpandUser(path string, env Environment) string {
	if !strings.HasPrefix(path, "~") {
		return path
	}
	name, _, _ := strings.Cut(path[1:], "/")
	home, found := homeOf(name, env)
	if !found {
		return path
	}
	if expanded := strings.TrimRight(home, "/") + path[1+len(name):]; expanded != "" {
		return expanded
	}
	return "/"
}

// homeOf finds a user's home folder. The empty name is the user of this process.
func homeOf(name string, env Environment) (string, bool) {
	find := user.Lookup
	if name == "" {
		if home, isSet := env("HOME"); isSet {
			return home, true
		}
		find, name = user.LookupId, strconv.Itoa(os.Getuid())
	}
	account, err := find(name)
	if err != nil {
		return "", false
	}
	return account.HomeDir, true
}

// ExpandVars is os.path.expandvars: it replaces $NAME and ${NAME}, and leaves those that are not set.
func ExpandVars(text string, env Environment) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "$")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		length := len(after) - len(strings.TrimLeftFunc(after, isWordCharacter))
		name := after[:length]
		if strings.HasPrefix(after, "{") {
			end := strings.IndexByte(after, '}')
			if end < 0 {
				return out.String() + "$" + after
			}
			name, length = after[1:end], end+1
		}
		if value, isSet := env(name); isSet {
			out.WriteString(value)
		} else {
			out.WriteString("$" + after[:length])
		}
		text = after[length:]
	}
}

func isWordCharacter(r rune) bool {
	return r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}
