package executor

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/plugin"
	"labctl/internal/engine/ansible/python"
	"labctl/internal/protocol/event"
)

// settingReader gives the first of some variables that the target has, or else a keyword, or else a setting.
type settingReader func(keyword, setting string, variables ...string) string

// escalation is how a task becomes another user. The zero value is for one that does not.
type escalation struct {
	method, user, password string
	program, flags, dir    string
}

// readEscalation gathers what the become plugin is given. What names sudo or su itself beats what is for any method.
func (a *attempt) readEscalation(get settingReader) (escalation, error) {
	cfg := a.Config
	method := plugin.Short(get("become_method", cfg.BecomeMethod, "ansible_become_method"))
	own, prefix := cfg.Sudo, "ansible_"+method
	if method == "su" {
		own = cfg.Su
	}
	return escalation{
		method:   method,
		user:     cmp.Or(get("become_user", cmp.Or(own.User, cfg.BecomeUser), prefix+"_user", "ansible_become_user"), "root"),
		password: get("", cmp.Or(cfg.Access.BecomePassword, own.Password), prefix+"_pass", "ansible_become_pass", "ansible_become_password"),
		program:  get("become_exe", cmp.Or(own.Program, cfg.BecomeProgram), prefix+"_exe", "ansible_become_exe"),
		flags:    get("become_flags", cmp.Or(own.Flags, cfg.BecomeFlags), prefix+"_flags", "ansible_become_flags"),
		dir:      get("", own.Dir, prefix+"_chdir"),
	}, checkPlugin("become method", method, "sudo su", "runas doas pbrun pfexec dzdo ksu machinectl pmrun sesu sudosu enable run0")
}

// knownFlags lists the flags that leave a module's environment as it is, and those that only a real sudo or su can apply.
func knownFlags(method string) (neutral, onServers []string) {
	if method == "su" {
		return []string{"-s*", "--shell", "--shell=*"}, []string{"-", "-l", "--login", "-m", "-p", "--preserve-environment"}
	}
	return []string{"-H", "--set-home", "-S", "--stdin", "-n", "--non-interactive"}, []string{"-i", "--login", "-E", "--preserve-env", "--preserve-env=*"}
}

// serverFlags gives the flags for a server's sudo or su, and refuses whatever else would change how the module runs.
// Another program could not vouch for the user, as the agent starts the worker on its word.
func (e escalation) serverFlags(toServer bool) ([]string, error) {
	if !slices.Contains([]string{"", e.method, "/bin/" + e.method, "/usr/bin/" + e.method}, e.program) {
		return nil, diag.Unsupportedf(event.Position{}, "The become_exe %q", e.program)
	}
	if e.dir != "" {
		return nil, diag.Unsupportedf(event.Position{}, "The chdir of the %s plugin", e.method)
	}
	words, err := python.Split(e.flags)
	if err != nil {
		return nil, diag.Errorf(event.Position{}, "become_flags cannot be split into arguments: %w.", err)
	}
	words = unbundled(words)
	neutral, onServers := knownFlags(e.method)
	for i, word := range words {
		switch namesShell := i > 0 && (words[i-1] == "-s" || words[i-1] == "--shell"); {
		case namesShell || python.MatchAny(neutral, word):
		case !python.MatchAny(onServers, word):
			return nil, diag.Unsupportedf(event.Position{}, "%s in become_flags", word)
		case !toServer:
			return nil, diag.Unsupportedf(event.Position{}, "%s in become_flags, on a node that is no server,", word)
		}
	}
	// How sudo gets its password is the agent's business.
	return slices.DeleteFunc(words, func(word string) bool {
		return slices.Contains([]string{"-S", "--stdin", "-n", "--non-interactive"}, word)
	}), nil
}

// unbundled turns -HE into -H -E.
func unbundled(words []string) (single []string) {
	for _, word := range words {
		letters, isFlag := strings.CutPrefix(word, "-")
		if !isFlag || letters == "" || strings.ContainsFunc(letters, func(r rune) bool { return !unicode.IsLetter(r) }) {
			single = append(single, word)
			continue
		}
		for _, letter := range letters {
			single = append(single, "-"+string(letter))
		}
	}
	return single
}

// isOwnAccount reports whether the task would log in as that user anyway. Ansible then calls no sudo or su.
func (a *attempt) isOwnAccount(user string) bool {
	switch {
	case a.Config.BecomeSameUser:
		return false
	case a.route.local:
		return isCurrentUser(user)
	}
	return user == a.route.account.User
}
