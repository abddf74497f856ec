package kit

import (
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"sync"
)

// Umask returns the process's umask without setting it, which other goroutines would feel.
var Umask = sync.OnceValue(func() uint32 {
	status, _ := os.ReadFile("/proc/self/status")
	if _, rest, found := strings.Cut(string(status), "Umask:\t"); found && len(rest) >= 4 {
		if mask, err := strconv.ParseUint(rest[:4], 8, 32); err == nil {
			return uint32(mask)
		}
	}
	// Without /proc, see what it does to a new folder.
	dir, err := os.MkdirTemp("", "umask")
	if err != nil {
		return 0o022
	}
	defer func() { _ = os.RemoveAll(dir) }()
	_ = os.Mkdir(dir+"/probe", 0o777)
	info, err := Stat(dir + "/probe")
	if err != nil {
		return 0o022
	}
	return 0o777 &^ info.Mode
})

// Chmod sets all twelve permission bits.
func Chmod(path string, mode uint32) error {
	converted := fs.FileMode(mode & 0o777)
	for i, flag := range []fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid} {
		if mode&(0o1000<<i) != 0 {
			converted |= flag
		}
	}
	return os.Chmod(path, converted)
}

// ApplyMode returns the permissions that an octal or symbolic mode gives to a file.
func ApplyMode(text string, file Info) (uint32, error) {
	if octal, err := strconv.ParseUint(strings.TrimPrefix(strings.TrimSpace(text), "0o"), 8, 32); err == nil {
		return uint32(octal) & 0o7777, nil
	}
	mode := file.Mode
	for clause := range strings.SplitSeq(text, ",") {
		end := strings.IndexAny(clause+"=", "+-=")
		who, actions, mask := clause[:end], clause[end:], uint32(0)
		if strings.Trim(who, "ugoa") != "" || strings.Trim(actions, "+-=rwxXstugo") != "" {
			return 0, fmt.Errorf("bad symbolic permission for mode: %s", clause)
		}
		if who == "" {
			who, mask = "a", Umask()
		}
		reach := classBits(who)
		for actions != "" {
			end := 1 + strings.IndexAny(actions[1:]+"=", "+-=")
			bits := permissionBits(actions[1:end], mode, mask, file.Kind == Directory) & reach
			switch actions[0] {
			case '+':
				mode |= bits
			case '-':
				mode &^= bits
			default:
				mode = mode&^reach | bits
			}
			actions = actions[end:]
		}
	}
	return mode, nil
}

func classBits(who string) (bits uint32) {
	for _, class := range who {
		bits |= [...]uint32{0o4700, 0o2070, 0o1007, 0o7777}[strings.IndexRune("ugoa", class)]
	}
	return bits
}

// permissionBits returns what the letters stand for in all three classes.
func permissionBits(letters string, mode, umask uint32, directory bool) (bits uint32) {
	for _, letter := range letters {
		switch letter {
		case 'r', 'w', 'x':
			bits |= 0o111 << strings.IndexRune("xwr", letter) &^ umask
		case 'X':
			if directory || mode&0o111 != 0 {
				bits |= 0o111
			}
		case 's':
			bits |= 0o6000
		case 't':
			bits |= 0o1000
		default:
			bits |= (mode >> (3 * strings.IndexRune("ogu", letter)) & 7) * 0o111
		}
	}
	return bits
}
