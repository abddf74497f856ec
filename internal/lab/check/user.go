package check

import (
	"context"
	"slices"
	"strconv"

	"labctl/internal/base/message"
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

func (u *user) Summary() message.Message {
	title := either(u.Absent, message.New("check-title.user-absent"), message.New("check-title.user"))
	return title.WithMessage("User", place(u.Node, u.Name))
}

func (u *user) Judge(ctx context.Context, scene *Scene) (Verdict, error) {
	users, err := scene.read(ctx, u.Node, "/etc/passwd")
	if err != nil {
		return Verdict{}, err
	}
	found := &findings{subject: message.New("check-system.user").WithMessage("User", place(u.Node, u.Name)), secret: u.Secret}
	switch account, exists := passwd.ParseUsers(users.Data).Named(u.Name); {
	case u.Absent && !exists:
	case u.Absent:
		found.add(ReasonNotAbsent, message.New("check-system.user-present"))
	case !exists:
		found.add(ReasonMissing, message.New("check-text.missing"))
	default:
		groups, err := scene.read(ctx, u.Node, "/etc/group")
		if err != nil {
			return Verdict{}, err
		}
		u.findFaults(found, account, passwd.ParseGroups(groups.Data))
	}
	return found.verdict.orPass()
}

func (u *user) findFaults(found *findings, account passwd.User, groups passwd.Groups) {
	var memberOf []string
	for _, group := range groups.Of(account) {
		memberOf = append(memberOf, group.Name)
	}
	if u.UID != nil {
		found.compare(ReasonWrongSetting, message.New("check-system.uid"), strconv.Itoa(account.UID), strconv.Itoa(*u.UID))
	}
	if u.System != nil && *u.System != (account.UID < firstOrdinaryUID) {
		sentence := either(*u.System, message.New("check-system.not-system"), message.New("check-system.system"))
		found.add(ReasonWrongSetting, sentence.WithInt("Limit", firstOrdinaryUID).WithInt("UID", account.UID))
	}
	found.compare(ReasonWrongSetting, message.New("check-system.primary-group"), groups.NameOf(account.GID), u.Group)
	found.compare(ReasonWrongSetting, message.New("check-system.home"), account.Home, u.Home)
	found.compare(ReasonWrongSetting, message.New("check-system.shell"), account.Shell, u.Shell...)
	if missing := without(u.Groups, memberOf); len(missing) > 0 {
		found.add(ReasonWrongSetting, either(u.Secret, message.New("check-system.groups-secret"),
			message.New("check-system.not-in-group").WithMessage("Groups", message.And(message.Names(missing...)...))))
	}
	for _, group := range u.LacksGroups {
		if slices.Contains(memberOf, group) {
			found.add(ReasonWrongSetting, message.New("check-system.in-group").With("Group", group))
		}
	}
}

// without lists those of all that are not among the others.
func without(all, others []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(others, name) })
}
