package kit

import (
	"os"
	"strconv"
	"strings"
)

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

// Records reads a file of colon-separated fields, keeping the lines that have at least that many.
// The account files are read here, each time, since package os/user caches and depends on cgo.
func Records(path string, fields int) [][]string {
	content, _ := os.ReadFile(path)
	var records [][]string
	for line := range strings.SplitSeq(string(content), "\n") {
		if record := strings.Split(line, ":"); len(record) >= fields && !strings.HasPrefix(line, "#") {
			records = append(records, record)
		}
	}
	return records
}

func findUser(match func(User) bool) (User, bool) {
	for _, f := range Records("/etc/passwd", 7) {
		uid, err := strconv.Atoi(f[2])
		gid, _ := strconv.Atoi(f[3])
		if user := (User{f[0], f[1], uid, gid, f[4], f[5], f[6]}); err == nil && match(user) {
			return user, true
		}
	}
	return User{}, false
}

// FindUser returns the user with that name.
func FindUser(name string) (User, bool) { return findUser(func(u User) bool { return u.Name == name }) }

// UserByID returns the first user with that number.
func UserByID(uid int) (User, bool) { return findUser(func(u User) bool { return u.UID == uid }) }

// Groups returns every group of the node.
func Groups() []Group {
	var groups []Group
	for _, f := range Records("/etc/group", 4) {
		if gid, err := strconv.Atoi(f[2]); err == nil {
			groups = append(groups, Group{f[0], gid, strings.FieldsFunc(f[3], func(r rune) bool { return r == ',' })})
		}
	}
	return groups
}

func findGroup(match func(Group) bool) (Group, bool) {
	for _, group := range Groups() {
		if match(group) {
			return group, true
		}
	}
	return Group{}, false
}

// FindGroup returns the group with that name.
func FindGroup(name string) (Group, bool) {
	return findGroup(func(g Group) bool { return g.Name == name })
}

// GroupByID returns the first group with that number.
func GroupByID(gid int) (Group, bool) { return findGroup(func(g Group) bool { return g.GID == gid }) }

// UserName returns a user's name, or the number if it has none.
func UserName(uid int) string {
	if user, ok := UserByID(uid); ok {
		return user.Name
	}
	return strconv.Itoa(uid)
}

// GroupName returns a group's name, or the number if it has none.
func GroupName(gid int) string {
	if group, ok := GroupByID(gid); ok {
		return group.Name
	}
	return strconv.Itoa(gid)
}
