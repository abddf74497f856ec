package filters

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/python"
)

func basename(p string) string { return p[strings.LastIndexByte(p, '/')+1:] }

func dirname(p string) string { return trimSeparators(strings.TrimSuffix(p, basename(p)), "/") }

// trimSeparators drops the separators at the end, unless there is nothing else.
func trimSeparators(p, separators string) string {
	if trimmed := strings.TrimRight(p, separators); trimmed != "" {
		return trimmed
	}
	return p
}

func splitExt(p string) jinja.Tuple {
	extension := path.Ext(strings.TrimLeft(basename(p), "."))
	return jinja.Tuple{strings.TrimSuffix(p, extension), extension}
}

func normPath(p string) string {
	if strings.HasPrefix(p, "//") && !strings.HasPrefix(p, "///") {
		return "/" + path.Clean(p)
	}
	return path.Clean(p)
}

func absPath(p string) string {
	if abs, err := filepath.Abs(p); err == nil {
		return abs
	}
	return p
}

func relPath(c *call) (value, error) {
	return filepath.Rel(absPath(c.String("start", ".")), absPath(c.AsString(c.Subject)))
}

func pathJoin(c *call) (value, error) {
	if s, ok := c.Subject.(string); ok {
		return s, nil
	}
	var joined []byte
	for _, item := range c.Each(c.Subject) {
		part := c.AsString(item)
		if strings.HasPrefix(part, "/") {
			joined = nil
		} else if len(joined) > 0 && joined[len(joined)-1] != '/' {
			joined = append(joined, '/')
		}
		joined = append(joined, part...)
	}
	return string(joined), nil
}

func commonPath(c *call) (value, error) {
	paths, _ := jinja.Items(c.Subject)
	if len(paths) == 0 {
		return nil, errors.New("expected a list of paths")
	}
	first := path.Clean(c.AsString(paths[0]))
	common := strings.Split(first, "/")
	for _, other := range paths[1:] {
		parts, same := strings.Split(path.Clean(c.AsString(other)), "/"), 0
		if (parts[0] == "") != path.IsAbs(first) {
			return nil, errors.New("Can't mix absolute and relative paths")
		}
		for same < min(len(parts), len(common)) && parts[same] == common[same] {
			same++
		}
		common = common[:same]
	}
	if len(common) == 1 && common[0] == "" {
		return "/", nil
	}
	return strings.Join(common, "/"), nil
}

// FileGlob returns the regular files that match a shell pattern, which is taken from dir as in python.Glob.
func FileGlob(dir, pattern string) []string {
	return slices.DeleteFunc(python.Glob(dir, pattern), func(match string) bool { return !python.IsFile(match) })
}

func isMount(p string) bool {
	mounts, _ := os.ReadFile("/proc/self/mounts") // without it only the root is known
	return absPath(p) == "/" || p != "" && strings.Contains(string(mounts), " "+absPath(p)+" ")
}

func sameFile(c *call) (value, error) {
	a, errA := os.Stat(c.AsString(c.Subject))
	b, errB := os.Stat(c.String("other", ""))
	return os.SameFile(a, b), errors.Join(errA, errB)
}

// splitDrive splits a Windows path after C: or \\host\share.
func splitDrive(p string) (drive, rest string) {
	size := 0
	if parts := strings.SplitN(strings.ReplaceAll(p, "/", `\`), `\`, 5); len(parts) > 3 && parts[0] == "" && parts[1] == "" {
		size = len(strings.Join(parts[:4], `\`))
	} else if len(p) > 1 && p[1] == ':' {
		size = 2
	}
	return p[:size], p[size:]
}

func winBasename(p string) string {
	_, rest := splitDrive(p)
	return rest[strings.LastIndexAny(rest, `/\`)+1:]
}

func winDirname(p string) string {
	drive, rest := splitDrive(p)
	return drive + trimSeparators(strings.TrimSuffix(rest, winBasename(p)), `/\`)
}
