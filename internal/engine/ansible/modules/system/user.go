package system

import (
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// User manages an account.
var User = kit.Module{
	Name: "user", Run: runUser,
	Options: []kit.Option{
		{Name: "name", Aliases: []string{"user"}, Required: true},
		{Name: "state", Default: "present", Choices: []string{"absent", "present"}},
		{Name: "uid", Type: kit.Int},
		{Name: "uid_min", Type: kit.Int},
		{Name: "uid_max", Type: kit.Int},
		{Name: "non_unique", Type: kit.Bool},
		{Name: "group"},
		{Name: "groups", Type: kit.List},
		{Name: "append", Type: kit.Bool},
		{Name: "comment"},
		{Name: "shell", Type: kit.LoosePath},
		{Name: "home", Type: kit.LoosePath},
		{Name: "create_home", Type: kit.Bool, Aliases: []string{"createhome"}, Default: "true"},
		{Name: "move_home", Type: kit.Bool},
		{Name: "skeleton"},
		{Name: "umask"},
		{Name: "system", Type: kit.Bool},
		{Name: "force", Type: kit.Bool},
		{Name: "remove", Type: kit.Bool},
		{Name: "password"},
		{Name: "update_password", Default: "always", Choices: []string{"always", "on_create"}},
		{Name: "password_lock", Type: kit.Bool},
		{Name: "expires", Type: kit.Float},
		{Name: "password_expire_min", Type: kit.Int},
		{Name: "password_expire_max", Type: kit.Int},
		{Name: "password_expire_warn", Type: kit.Int},
		{Name: "password_expire_account_disable", Type: kit.Int},
		{Name: "generate_ssh_key", Type: kit.Bool},
		{Name: "ssh_key_type", Default: "rsa"},
		{Name: "ssh_key_bits", Type: kit.Int},
		{Name: "ssh_key_file", Type: kit.LoosePath},
		{Name: "ssh_key_comment"},
		{Name: "ssh_key_passphrase"},
		{Name: "seuser"},
		{Name: "local", Type: kit.Bool, Default: "false", Lacking: true},
		// As in Ansible, these are for other systems and do nothing on Linux.
		{Name: "hidden", Type: kit.Bool},
		{Name: "login_class"},
		{Name: "authorization"},
		{Name: "profile"},
		{Name: "role"},
	},
}

// The fields of /etc/shadow.
const (
	shadowPassword = 1
	shadowMin      = 3
	shadowMax      = 4
	shadowWarn     = 5
	shadowInactive = 6
	shadowExpires  = 7
)

func shadowOf(name string) []string {
	for _, record := range kit.Records("/etc/shadow", 9) {
		if record[0] == name {
			return record
		}
	}
	return make([]string, 9)
}

func runUser(t *kit.Task) (kit.Result, error) {
	name := t.Str("name")
	result := kit.Result{"name": name, "state": t.Str("state")}
	if password := t.Str("password"); strings.Trim(password, "*!") != "" && !strings.Contains(password, "$") && len(password) != 13 {
		t.Warn("The password does not look hashed, so nobody can log in with it. Use the password_hash filter.")
	}
	user, exists := kit.FindUser(name)
	present := t.Str("state") == "present"
	var argv []string
	var err error
	switch {
	case t.Check && exists != present:
		return kit.Result{"changed": true}, nil
	case !present && !exists:
		return result, nil
	case !present:
		argv = t.Argv([]string{"userdel"}).Switch("force", "-f").Switch("remove", "-r").Words
		result["force"], result["remove"] = t.Bool("force"), t.Bool("remove")
	case !exists:
		argv, err = useradd(t)
		result["system"], result["create_home"] = t.Bool("system"), t.Bool("create_home")
	default:
		argv, err = usermod(t, user)
		result["append"], result["move_home"] = t.Bool("append"), t.Bool("move_home")
	}
	if err != nil {
		return nil, err
	}
	// Older versions of useradd make no parents for a home.
	orphan := present && !exists && t.Bool("create_home") && t.Has("home") && !python.IsDir(kit.Parent(t.Str("home")))
	if orphan {
		if err := makeHome(t, kit.User{Home: t.Str("home")}); err != nil {
			return nil, err
		}
	}
	if argv != nil {
		if failure := changeAccount(t, result, argv); failure != nil {
			return nil, failure
		}
	}
	if orphan {
		user, _ = kit.FindUser(name)
		if err := makeHome(t, user); err != nil {
			return nil, err
		}
	}
	if !present {
		return result, nil
	}
	return result, completeUser(t, result)
}

// groupNamed finds a group by name or number.
func groupNamed(name string) (kit.Group, error) {
	group, ok := kit.FindGroup(name)
	if gid, err := strconv.Atoi(name); err == nil && !ok {
		group, ok = kit.GroupByID(gid)
	}
	if !ok {
		return group, kit.Fail("Group %s does not exist", name)
	}
	return group, nil
}

// wantedGroups checks that all of the task's groups exist, and returns the primary one and the others' names.
func wantedGroups(t *kit.Task) (primary kit.Group, others []string, err error) {
	if t.Has("group") {
		if primary, err = groupNamed(t.Str("group")); err != nil {
			return primary, nil, err
		}
	}
	for name := range strings.SplitSeq(strings.Join(t.List("groups"), ","), ",") {
		name = strings.TrimSpace(name)
		if name != "" {
			group, err := groupNamed(name)
			if err != nil {
				return primary, nil, err
			}
			others = append(others, group.Name)
		}
	}
	slices.Sort(others)
	return primary, slices.Compact(others), nil
}

// expiry returns the task's expires as the tools take it, and as /etc/shadow keeps it. Never is "".
func expiry(t *kit.Task) (date, days string) {
	if t.Float("expires") < 0 {
		return "", ""
	}
	return time.Unix(int64(t.Float("expires")), 0).UTC().Format(time.DateOnly), strconv.Itoa(int(math.Floor(t.Float("expires") / 86400)))
}

func lockedPassword(t *kit.Task) string {
	if t.Bool("password_lock") {
		return "!" + t.Str("password")
	}
	return t.Str("password")
}

func useradd(t *kit.Task) ([]string, error) {
	_, groups, err := wantedGroups(t)
	if err != nil {
		return nil, err
	}
	_, nameTaken := kit.FindGroup(t.Str("name"))
	date, _ := expiry(t)
	line := t.Argv([]string{"useradd"}).Value("uid", "-u").If(t.Has("uid") && t.Bool("non_unique"), "-o").Value("seuser", "-Z").
		Value("group", "-g").If(nameTaken && !t.Has("group"), "-N").If(len(groups) > 0, "-G", strings.Join(groups, ",")).
		Value("comment", "-c").Value("home", "-d").Value("shell", "-s").If(t.Has("expires"), "-e", date).
		Value("password_expire_account_disable", "-f").If(t.Has("password"), "-p", lockedPassword(t)).
		Switch("system", "-r").Prefixed("uid_min", "-KUID_MIN=").Prefixed("uid_max", "-KUID_MAX=")
	if !t.Bool("create_home") {
		return append(line.Words, "-M"), nil
	}
	return append(line.Value("skeleton", "-k").Prefixed("umask", "-KUMASK=").Words, "-m"), nil
}

// usermod returns the command that makes the account as the task says, or nil if it already is.
func usermod(t *kit.Task, user kit.User) ([]string, error) {
	primary, wanted, err := wantedGroups(t)
	if err != nil {
		return nil, err
	}
	differs := func(option, current string) bool { return t.Has(option) && t.Str(option) != current }
	shadow := shadowOf(user.Name)
	date, days := expiry(t)
	line := t.Argv([]string{"usermod"}).
		If(differs("uid", strconv.Itoa(user.UID)), "-u", t.Str("uid")).If(differs("uid", strconv.Itoa(user.UID)) && t.Bool("non_unique"), "-o").
		If(t.Has("group") && primary.GID != user.GID, "-g", strconv.Itoa(primary.GID)).
		If(differs("comment", user.Comment), "-c", t.Str("comment")).
		If(differs("home", user.Home), "-d", t.Str("home")).If(differs("home", user.Home) && t.Bool("move_home"), "-m").
		If(differs("shell", user.Shell), "-s", t.Str("shell")).
		If(t.Has("expires") && days != shadow[shadowExpires], "-e", date).
		If(differs("password_expire_account_disable", shadow[shadowInactive]) && t.Int("password_expire_account_disable") >= 0,
			"-f", t.Str("password_expire_account_disable"))

	var current []string
	for _, group := range kit.Groups() {
		if slices.Contains(group.Members, user.Name) {
			current = append(current, group.Name)
		}
	}
	lacksOne := slices.ContainsFunc(wanted, func(name string) bool { return !slices.Contains(current, name) })
	if t.Bool("append") {
		line.If(lacksOne, "-a", "-G", strings.Join(wanted, ","))
	} else {
		line.If(t.Has("groups") && (lacksOne || len(current) != len(wanted)), "-G", strings.Join(wanted, ","))
	}

	password := shadow[shadowPassword]
	locked := strings.HasPrefix(password, "!")
	if t.Has("password") && t.Str("update_password") == "always" && strings.TrimLeft(password, "!") != strings.TrimLeft(t.Str("password"), "!") {
		line.If(true, "-p", lockedPassword(t))
	} else if t.Has("password_lock") {
		line.If(t.Bool("password_lock") && !locked, "-L").If(!t.Bool("password_lock") && locked, "-U")
	}
	if len(line.Words) == 1 {
		return nil, nil
	}
	return line.Words, nil
}

// completeUser describes the account, and sees to its home, its key and the ageing of its password.
func completeUser(t *kit.Task, result kit.Result) error {
	user, _ := kit.FindUser(t.Str("name"))
	result.With(kit.Result{"uid": user.UID, "group": user.GID, "comment": user.Comment, "home": user.Home, "shell": user.Shell})
	if t.Has("groups") {
		result["groups"] = strings.Join(t.List("groups"), ",")
	}
	if t.Has("password") {
		result["password"] = "NOT_LOGGING_PASSWORD"
	}
	if t.Bool("create_home") && !python.Exists(user.Home) {
		result["changed"] = true
		if !t.Check {
			if err := makeHome(t, user); err != nil {
				return err
			}
		}
	}
	if t.Bool("generate_ssh_key") {
		if err := generateKey(t, user, result); err != nil {
			return err
		}
	}
	shadow, ageing := shadowOf(user.Name), t.Argv([]string{"chage"})
	for _, age := range []struct {
		option, flag string
		field        int
	}{{"password_expire_min", "-m", shadowMin}, {"password_expire_max", "-M", shadowMax}, {"password_expire_warn", "-W", shadowWarn}} {
		if want := t.Str(age.option); want != shadow[age.field] && (want != "-1" || shadow[age.field] != "") {
			ageing.Value(age.option, age.flag)
		}
	}
	if len(ageing.Words) > 1 {
		if failure := changeAccount(t, result, ageing.Words); failure != nil {
			return failure
		}
	}
	return nil
}

// makeHome gives a home to an account that has lost, or never had, one.
func makeHome(t *kit.Task, user kit.User) error {
	if err := os.MkdirAll(user.Home, 0o755); err != nil {
		return err
	}
	skeleton := "/etc/skel"
	if t.Has("skeleton") {
		skeleton = t.Str("skeleton")
	}
	if python.IsDir(skeleton) {
		if err := t.Must("cp", "-RP", "--", skeleton+"/.", user.Home); err != nil {
			return err
		}
	}
	return t.Must("chown", "-hR", "--", strconv.Itoa(user.UID)+":"+strconv.Itoa(user.GID), user.Home)
}

func generateKey(t *kit.Task, user kit.User, result kit.Result) error {
	file := ".ssh/id_" + t.Str("ssh_key_type")
	if t.Has("ssh_key_file") {
		file = t.Str("ssh_key_file")
	}
	file = kit.Within(user.Home, file)
	result["ssh_key_file"] = file
	if !python.Exists(file) || t.Bool("force") {
		result["changed"] = true
		if t.Check {
			return nil
		}
		owned := []string{file, file + ".pub"}
		_, _ = os.Remove(owned[0]), os.Remove(owned[1])
		if os.Mkdir(kit.Parent(file), 0o700) == nil {
			owned = append(owned, kit.Parent(file))
		}
		host, _ := os.Hostname()
		argv := []string{"ssh-keygen", "-q", "-t", t.Str("ssh_key_type"), "-f", file, "-N", t.Str("ssh_key_passphrase"), "-C", "ansible-generated on " + host}
		if err := t.Must(t.Argv(argv).Value("ssh_key_comment", "-C").If(t.Int("ssh_key_bits") > 0, "-b", t.Str("ssh_key_bits")).Words...); err != nil {
			return err
		}
		for _, path := range owned {
			if err := os.Chown(path, user.UID, user.GID); err != nil {
				return err
			}
		}
	}
	out, err := t.Run("ssh-keygen", "-l", "-f", file)
	public, _ := os.ReadFile(file + ".pub")
	result["ssh_fingerprint"], result["ssh_public_key"] = strings.TrimSpace(out.Stdout), strings.TrimSpace(string(public))
	return err
}
