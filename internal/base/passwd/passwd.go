// Package passwd reads the text of /etc/passwd, /etc/group and their like. Package os/user would not do:
// it caches, depends on cgo, and reads only this machine's files.
//
// As libc does, it passes over comments and damaged lines, and takes the first entry that matches.
package passwd

import (
	"iter"
	"slices"
	"strconv"
	"strings"
)

// A fresh node has slightly fewer entries than these.
const usualUsers, usualGroups = 24, 48

// User is an entry of /etc/passwd.
type User struct {
	Name, Password       string
	UID, GID             int
	Comment, Home, Shell string
}

// Group is an entry of /etc/group.
type Group struct {
	Name    string
	GID     int
	Members []string
}

// Users and Groups are whole files, in order.
type (
	Users  []User
	Groups []Group
)

// Records splits colon-separated lines, and keeps those that have at least that many fields.
func Records(text []byte, fields int) (all [][]string) {
	for record := range records(text, fields) {
		all = append(all, slices.Clone(record))
	}
	return all
}

// records reuses one slice for every line: a replay reads these files about a hundred times.
func records(text []byte, fields int) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		var record []string
		for line := range strings.SplitSeq(string(text), "\n") {
			record = slices.AppendSeq(record[:0], strings.SplitSeq(line, ":"))
			if len(record) >= fields && !strings.HasPrefix(line, "#") && !yield(record) {
				return
			}
		}
	}
}

// ParseUsers reads the text of /etc/passwd.
func ParseUsers(text []byte) Users {
	users := make(Users, 0, usualUsers)
	for f := range records(text, 7) {
		uid, badUID := strconv.Atoi(f[2])
		gid, badGID := strconv.Atoi(f[3])
		if badUID == nil && badGID == nil {
			users = append(users, User{f[0], f[1], uid, gid, f[4], f[5], f[6]})
		}
	}
	return users
}

// ParseGroups reads the text of /etc/group.
func ParseGroups(text []byte) Groups {
	groups := make(Groups, 0, usualGroups)
	for f := range records(text, 4) {
		if gid, err := strconv.Atoi(f[2]); err == nil {
			groups = append(groups, Group{f[0], gid, strings.FieldsFunc(f[3], func(r rune) bool { return r == ',' })})
		}
	}
	return groups
}

func first[T any](entries []T, match func(T) bool) (entry T, found bool) {
	if i := slices.IndexFunc(entries, match); i >= 0 {
		return entries[i], true
	}
	return entry, false
}

// Named finds a user by name.
func (us Users) Named(name string) (User, bool) {
	return first(us, func(u User) bool { return u.Name == name })
}

// ByID finds a user by number.
func (us Users) ByID(uid int) (User, bool) {
	return first(us, func(u User) bool { return u.UID == uid })
}

// NameOf returns a user's name, or the number if it has none.
func (us Users) NameOf(uid int) string {
	if user, found := us.ByID(uid); found {
		return user.Name
	}
	return strconv.Itoa(uid)
}

// Named finds a group by name.
func (gs Groups) Named(name string) (Group, bool) {
	return first(gs, func(g Group) bool { return g.Name == name })
}

// ByID finds a group by number.
func (gs Groups) ByID(gid int) (Group, bool) {
	return first(gs, func(g Group) bool { return g.GID == gid })
}

// NameOf returns a group's name, or the number if it has none.
func (gs Groups) NameOf(gid int) string {
	if group, found := gs.ByID(gid); found {
		return group.Name
	}
	return strconv.Itoa(gid)
}

// Of lists the groups that a user is in, the primary one included.
func (gs Groups) Of(user User) Groups {
	return slices.DeleteFunc(slices.Clone(gs), func(g Group) bool {
		return g.GID != user.GID && !slices.Contains(g.Members, user.Name)
	})
}
