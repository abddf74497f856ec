package check

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"labctl/internal/base/passwd"
)

type user struct {
	Common
	Name        string  `toml:"name,required" doc:"The user's name."`
	Absent      bool    `toml:"absent" doc:"There must be no such user."`
	UID         *int    `toml:"uid" doc:"The user's id."`
	System      *bool   `toml:"system" doc:"Whether the id must be below 1000, as a system account's is, or must not."`
	Group       string  `toml:"group" doc:"The name of the primary group."`
	Groups      Strings `toml:"groups" doc:"Groups that the user must be in. Others do not matter."`
	LacksGroups Strings `toml:"lacks_groups" doc:"Groups that the user must not be in."`
	Home        string  `toml:"home" doc:"The home folder, as /etc/passwd has it. A file check tells whether it exists."`
	Shell       Strings `toml:"shell" doc:"The login shell; with a list, any of them."`
}

// firstOrdinaryUID is where the ids of people begin, on Debian, Red Hat and their kin.
const firstOrdinaryUID = 1000

func (u *user) Validate(Outline) {
	u.validateAbsent(u.Absent, "uid", "system", "group", "groups", "lacks_groups", "home", "shell")
}

// validateAbsent reports keys that describe a thing which must not be there.
func (c *Common) validateAbsent(absent bool, keys ...string) {
	for _, key := range keys {
		if absent && c.At.Key(key).Present() {
			c.At.Key(key).Errorf("%s cannot be checked of a %s that must not be there: remove it.", key, c.Type)
		}
	}
}

func (u *user) subject() string { return place(u.Node, "the user "+u.Name) }

func (u *user) Describe() string {
	if u.Absent {
		return u.subject() + " is absent"
	}
	return u.subject() + " is as described"
}

func (u *user) Judge(ctx context.Context, scene *Scene) (Verdict, error) {
	users, err := scene.read(ctx, u.Node, "/etc/passwd")
	if err != nil {
		return Verdict{}, err
	}
	account, exists := passwd.ParseUsers(users.Data).Named(u.Name)
	switch {
	case u.Absent && !exists:
		return pass()
	case u.Absent:
		return fail("%s should be absent, but is in /etc/passwd.", capital(u.subject()))
	case !exists:
		return fail("%s does not exist.", capital(u.subject()))
	}
	groups, err := scene.read(ctx, u.Node, "/etc/group")
	if err != nil {
		return Verdict{}, err
	}
	return u.faults(account, passwd.ParseGroups(groups.Data)).verdict(u.subject())
}

func (u *user) faults(account passwd.User, groups passwd.Groups) *findings {
	uid := strconv.Itoa(account.UID)
	var memberOf []string
	for _, group := range groups.Of(account) {
		memberOf = append(memberOf, group.Name)
	}
	found := &findings{secret: u.Secret}
	if u.UID != nil {
		found.compare("uid", uid, strconv.Itoa(*u.UID))
	}
	if u.System != nil && *u.System != (account.UID < firstOrdinaryUID) {
		found.add("%s be a system account (a uid below %d), but has uid %s", should(*u.System), firstOrdinaryUID, uid)
	}
	found.compare("the primary group", groups.NameOf(account.GID), u.Group)
	found.compare("the home", account.Home, u.Home)
	found.compare("the shell", account.Shell, u.Shell...)
	missing := slices.DeleteFunc(slices.Clone(u.Groups), func(group string) bool { return slices.Contains(memberOf, group) })
	if len(missing) > 0 && u.Secret {
		found.add("is not in every group that this step asks for")
	} else if len(missing) > 0 {
		found.add("should be in the group %s, but is not", strings.Join(missing, " and "))
	}
	for _, group := range u.LacksGroups {
		if slices.Contains(memberOf, group) {
			found.add("should not be in the group %s, but is", group)
		}
	}
	return found
}
