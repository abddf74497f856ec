package agent

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"labctl/internal/base/passwd"
	"labctl/internal/protocol/tool"
)

// account is a user of the node, as /etc/passwd and /etc/group have it now.
type account struct {
	name, home, shell string
	uid, gid          int
	groups            []int
	admin             bool // a member of sudo or wheel
}

const largestAccountFile = 4 << 20

func readUsers() passwd.Users {
	text, _ := readRegular("/etc/passwd", largestAccountFile)
	return passwd.ParseUsers(text)
}

func readGroups() passwd.Groups {
	text, _ := readRegular("/etc/group", largestAccountFile)
	return passwd.ParseGroups(text)
}

func (a *agent) loginUser() string {
	if len(a.Users) == 0 {
		return "root"
	}
	return a.Users[0]
}

// account looks up a user; "" is the login user.
func (a *agent) account(name string) (account, error) {
	if name == "" {
		name = a.loginUser()
	}
	user, exists := readUsers().Named(name)
	if !exists && name == "root" {
		// Checks must still run on a node whose /etc/passwd a playbook has ruined.
		user = passwd.User{Name: name, Home: "/root", Shell: "/bin/bash"}
	} else if !exists {
		return account{}, fmt.Errorf("%s has no user %q", a.Name, name)
	}
	found := account{name: name, home: user.Home, shell: user.Shell, uid: user.UID, gid: user.GID, groups: []int{user.GID}}
	for _, group := range readGroups() {
		if slices.Contains(group.Members, name) {
			found.groups = append(found.groups, group.GID)
			found.admin = found.admin || group.Name == "sudo" || group.Name == "wheel"
		}
	}
	return found, nil
}

// login lets in the lab's own users, and any whom the learner has since given a key.
func (a *agent) login(name string) (account, error) {
	user, err := a.account(name)
	if err != nil {
		return user, fmt.Errorf("%w: %w; its login user is %q", tool.ErrLogin, err, a.loginUser())
	}
	if user.name != a.loginUser() && !slices.Contains(a.Users, user.name) {
		if keys, _ := readRegular(user.home+"/.ssh/authorized_keys", 1); len(keys) == 0 {
			return user, fmt.Errorf("%w: %s has no key for %q; its login user is %q", tool.ErrLogin, a.Name, name, a.loginUser())
		}
	}
	return user, nil
}

// become is sudo with no password, for the login user and for members of sudo or wheel.
func (a *agent) become(from account, name string) (account, error) {
	switch {
	case from.name == name:
		return from, nil
	case a.isControl():
		return from, fmt.Errorf("%w: nobody may use sudo or become on the control node", tool.ErrBecome)
	case from.uid != 0 && from.name != a.loginUser() && !from.admin:
		return from, fmt.Errorf("%w: %q may not use sudo on %s, but %q may", tool.ErrBecome, from.name, a.Name, a.loginUser())
	}
	user, err := a.account(name)
	if err != nil {
		return user, fmt.Errorf("%w: %w", tool.ErrBecome, err)
	}
	return user, nil
}

func (a *agent) credential(user account) *syscall.Credential {
	credential := &syscall.Credential{Uid: uint32(user.uid), Gid: uint32(user.gid), NoSetGroups: a.SingleID}
	for _, group := range user.groups {
		credential.Groups = append(credential.Groups, uint32(group))
	}
	return credential
}

// environment is all that a process of the user inherits. Of two entries for a name, the later is kept.
func (a *agent) environment(user account, extra ...string) []string {
	all := slices.Concat([]string{
		"PATH=" + a.Path, "HOME=" + user.home, "USER=" + user.name, "LOGNAME=" + user.name, "SHELL=" + user.shell,
		"LANG=C.UTF-8",
	}, a.Env, extra)
	var env []string
	for i, entry := range all {
		name, _, _ := strings.Cut(entry, "=")
		if !slices.ContainsFunc(all[i+1:], func(later string) bool { return strings.HasPrefix(later, name+"=") }) {
			env = append(env, entry)
		}
	}
	return env
}

func sudoEnvironment(from account) []string {
	return []string{"SUDO_USER=" + from.name, "SUDO_UID=" + strconv.Itoa(from.uid), "SUDO_GID=" + strconv.Itoa(from.gid)}
}

// startDir is the user's home, if there is one.
func (user account) startDir() string {
	if info, err := os.Stat(user.home); err == nil && info.IsDir() {
		return user.home
	}
	return "/"
}

// addUser gives the node an account with a group and a home of its own, unless the image has it.
func addUser(name string) error {
	users, groups := readUsers(), readGroups()
	if _, exists := users.Named(name); exists {
		return nil
	}
	taken := func(id int) bool {
		_, byUser := users.ByID(id)
		_, byGroup := groups.ByID(id)
		return byUser || byGroup
	}
	uid := 1000
	for taken(uid) {
		uid++
	}
	gid, home := uid, "/home/"+name
	var err error
	if group, exists := groups.Named(name); exists {
		gid = group.GID
	} else {
		err = errors.Join(appendLine("/etc/group", fmt.Sprintf("%s:x:%d:", name, gid)), appendLine("/etc/gshadow", name+":!::"))
	}
	return errors.Join(err,
		appendLine("/etc/passwd", fmt.Sprintf("%s:x:%d:%d::%s:/bin/bash", name, uid, gid, home)),
		appendLine("/etc/shadow", name+":!:20000:0:99999:7:::"),
		os.MkdirAll(home, 0o755), os.Chown(home, uid, gid))
}

// appendLine adds to a file, if the image has that file.
func appendLine(path, line string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(line + "\n")
	return errors.Join(err, file.Close())
}
