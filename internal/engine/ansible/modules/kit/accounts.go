package kit

import (
	"os"

	"labctl/internal/base/passwd"
)

// The entries of /etc/passwd and /etc/group.
type (
	User  = passwd.User
	Group = passwd.Group
)

// accountFile is read each time, because a task may just have changed it.
func accountFile(path string) []byte {
	content, _ := os.ReadFile(path)
	return content
}

// Records reads a file of colon-separated fields, keeping the lines that have at least that many.
func Records(path string, fields int) [][]string { return passwd.Records(accountFile(path), fields) }

func users() passwd.Users { return passwd.ParseUsers(accountFile("/etc/passwd")) }

// Groups returns every group of the node.
func Groups() passwd.Groups { return passwd.ParseGroups(accountFile("/etc/group")) }

// FindUser returns the user with that name.
func FindUser(name string) (User, bool) { return users().Named(name) }

// UserByID returns the first user with that number.
func UserByID(uid int) (User, bool) { return users().ByID(uid) }

// FindGroup returns the group with that name.
func FindGroup(name string) (Group, bool) { return Groups().Named(name) }

// GroupByID returns the first group with that number.
func GroupByID(gid int) (Group, bool) { return Groups().ByID(gid) }

// UserName returns a user's name, or the number if it has none.
func UserName(uid int) string { return users().NameOf(uid) }

// GroupName returns a group's name, or the number if it has none.
func GroupName(gid int) string { return Groups().NameOf(gid) }
