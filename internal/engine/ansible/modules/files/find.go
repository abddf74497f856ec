package files

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// Find lists the files that meet some conditions.
var Find = kit.Module{
	Name: "find", Run: runFind,
	Invocation: "patterns=[] read_whole_file=false file_type age_stamp recurse=false hidden=false follow=false get_checksum=false " +
		"checksum_algorithm use_regex=false exact_mode excludes contains age size depth mode encoding",
	Order: []string{
		"files changed msg matched examined skipped_paths",
		"files: " + inodeKeys + " gr_name pw_name " + permissionKeys + " checksum",
	},
	Options: []kit.Option{
		{Name: "paths", Type: kit.List, Aliases: []string{"name", "path"}, Required: true},
		{Name: "patterns", Type: kit.List, Aliases: []string{"pattern"}},
		{Name: "excludes", Type: kit.List, Aliases: []string{"exclude"}},
		{Name: "use_regex", Type: kit.Bool},
		{Name: "contains"},
		{Name: "read_whole_file", Type: kit.Bool},
		{Name: "encoding"},
		{Name: "file_type", Default: "file", Choices: []string{"any", "directory", "file", "link"}},
		{Name: "age"},
		{Name: "age_stamp", Default: "mtime", Choices: []string{"atime", "ctime", "mtime"}},
		{Name: "size"},
		{Name: "mode", Type: kit.Mode},
		{Name: "exact_mode", Type: kit.Bool, Default: "true"},
		{Name: "recurse", Type: kit.Bool},
		{Name: "depth", Type: kit.Int},
		{Name: "limit", Type: kit.Int},
		{Name: "hidden", Type: kit.Bool},
		{Name: "follow", Type: kit.Bool},
		{Name: "get_checksum", Type: kit.Bool},
		{Name: "checksum_algorithm", Aliases: []string{"checksum", "checksum_algo"}, Default: "sha1", Choices: kit.Algorithms},
	},
}

type search struct {
	*kit.Task
	age, size          int64
	mode               uint32
	patterns, excludes []*kit.Pattern
	contains           *kit.Pattern
	found              []kit.Result
	examined           int
}

func newSearch(t *kit.Task) (s *search, err error) {
	s = &search{Task: t, contains: t.Compile("contains", 0), found: []kit.Result{}}
	if s.age, err = quantity(t.Args, "age", "smhdw", 1, 60, 3600, 86400, 604800); err != nil {
		return nil, err
	}
	if s.size, err = quantity(t.Args, "size", "bkmgt", 1, 1<<10, 1<<20, 1<<30, 1<<40); err != nil {
		return nil, err
	}
	if s.mode, err = kit.ApplyMode(t.Str("mode"), kit.Info{}); err != nil {
		return nil, err
	}
	if t.Has("limit") && t.Int("limit") <= 0 {
		return nil, kit.Fail("limit cannot be %d (use None for unlimited)", t.Int("limit"))
	}
	if t.Bool("use_regex") {
		for _, text := range t.List("patterns") {
			s.patterns = append(s.patterns, kit.NewPattern(text, 0))
		}
		for _, text := range t.List("excludes") {
			s.excludes = append(s.excludes, kit.NewPattern(text, 0))
		}
	}
	return s, nil
}

// quantity reads a number with one of the unit letters after it, or none.
func quantity(args kit.Args, option, units string, factors ...int64) (int64, error) {
	if !args.Has(option) {
		return 0, nil
	}
	text, factor := strings.ToLower(args.Str(option)), int64(1)
	for i := range units {
		if number, ok := strings.CutSuffix(text, units[i:i+1]); ok {
			text, factor = number, factors[i]
			break
		}
	}
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0, kit.Result{option: args.Str(option)}.Fail("failed to process %s", option)
	}
	return number * factor, nil
}

func runFind(t *kit.Task) (kit.Result, error) {
	s, err := newSearch(t)
	if err != nil {
		return nil, err
	}
	message, skipped := "All paths examined", kit.Result{}
	for _, path := range t.List("paths") {
		path = t.Expand(path)
		if !python.IsDir(t.Locate(path)) {
			skipped[path], message = "'"+path+"' is not a directory", "Not all paths examined, check warnings for details"
			t.Warn("Skipped '%s' path due to this access issue: %s\n", path, skipped[path])
		} else if err := s.under(t.Locate(filepath.Clean(path))); errors.Is(err, fs.SkipAll) {
			message = "Limit of matches reached"
			break
		} else if err != nil {
			return nil, err
		}
	}
	return kit.Result{"files": s.found, "matched": len(s.found), "examined": s.examined, "msg": message, "skipped_paths": skipped},
		kit.PatternError(slices.Concat(s.patterns, s.excludes, []*kit.Pattern{s.contains})...)
}

func (s *search) under(root string) error {
	return Walk(root, s.Bool("follow"), func(dir string, entries []fs.DirEntry) error {
		s.examined += len(entries)
		if depth := strings.Count(strings.TrimSuffix(dir, "/"), "/") - strings.Count(strings.TrimSuffix(root, "/"), "/") + 1; s.Int("depth") > 0 && depth > s.Int("depth") {
			return fs.SkipDir
		}
		for _, folders := range []bool{false, true} {
			for _, entry := range entries {
				if entry.IsDir() != folders {
					continue
				}
				path := kit.Within(dir, entry.Name())
				if shown, _ := s.Shown(path).(string); strings.HasPrefix(shown, "./") {
					path = s.Locate(shown[2:])
				}
				if err := s.consider(path); err != nil {
					return err
				}
			}
		}
		if !s.Bool("recurse") {
			return fs.SkipDir
		}
		return s.Context.Err()
	})
}

func (s *search) consider(path string) error {
	name := filepath.Base(path)
	if name[0] == '.' && !s.Bool("hidden") || !s.nameFits(name) {
		return nil
	}
	info, err := kit.Lstat(path)
	if err != nil || !s.fits(info) {
		return nil
	}
	if s.contains != nil && s.Str("file_type") == "file" {
		text, err := readText(path, s.Str("encoding"))
		if _, refused := errors.AsType[*kit.Unsupported](err); refused {
			return err
		}
		text = withLF(text)
		if s.Bool("read_whole_file") && s.contains.Find(text) == nil ||
			!s.Bool("read_whole_file") && !slices.ContainsFunc(linesOf(text), s.contains.Starts) {
			return nil
		}
	}
	file := describe(path, info)
	if info.Kind == kit.Regular && s.Bool("get_checksum") {
		file["checksum"], _ = kit.SumFile(s.Str("checksum_algorithm"), path)
	}
	s.found = append(s.found, file)
	if len(s.found) == s.Int("limit") {
		return fs.SkipAll
	}
	return nil
}

func (s *search) nameFits(name string) bool {
	matches := func(option string, patterns []*kit.Pattern) bool {
		if s.Bool("use_regex") {
			return slices.ContainsFunc(patterns, func(p *kit.Pattern) bool { return p.Starts(name) })
		}
		return python.MatchAny(s.List(option), name)
	}
	return (len(s.List("patterns")) == 0 || matches("patterns", s.patterns)) && !matches("excludes", s.excludes)
}

func (s *search) fits(info kit.Info) bool {
	stamp := info.Modified
	switch s.Str("age_stamp") {
	case "atime":
		stamp = info.Accessed
	case "ctime":
		stamp = info.Changed
	}
	// A negative bound means "at most".
	within := func(value, bound float64) bool { return bound >= 0 && value >= bound || bound < 0 && value <= -bound }
	switch kind := s.Str("file_type"); {
	case kind == "file" && info.Kind != kit.Regular, kind == "directory" && info.Kind != kit.Directory, kind == "link" && info.Kind != kit.Link,
		s.Has("age") && !within(time.Since(stamp).Seconds(), float64(s.age)),
		info.Kind == kit.Regular && !within(float64(info.Size), float64(s.size)):
		return false
	case !s.Has("mode"):
		return true
	case s.Bool("exact_mode"):
		return info.Mode == s.mode
	}
	return info.Mode&s.mode != 0
}
