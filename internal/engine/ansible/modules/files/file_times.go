package files

import (
	"os"
	"time"

	"github.com/itchyny/timefmt-go"

	"labctl/internal/engine/ansible/modules/kit"
)

// times are those that a file should have. A zero time is preserved.
type times struct {
	accessed, modified time.Time
	bothNow            bool
}

func timesOf(args kit.Args, touch bool) (times, error) {
	now := time.Now()
	parse := func(option string) (time.Time, error) {
		text, format := args.Str(option), args.Str(option+"_format")
		switch {
		case text == "now" || text == "" && touch:
			return now, nil
		case text == "preserve" || text == "":
			return time.Time{}, nil
		}
		parsed, err := timefmt.ParseInLocation(text, format, time.Local)
		if err != nil {
			return parsed, kit.Fail("Error while obtaining timestamp for time %s using format %s: %v", text, format, err)
		}
		return parsed, nil
	}
	accessed, err := parse("access_time")
	if err != nil {
		return times{}, err
	}
	modified, err := parse("modification_time")
	return times{accessed, modified, accessed.Equal(now) && modified.Equal(now)}, err
}

func (want times) apply(path string, check bool, change kit.Change) (changed bool, err error) {
	if want.accessed.IsZero() && want.modified.IsZero() {
		return false, nil
	}
	info, err := kit.Stat(path)
	note := func(name string, before, after time.Time) {
		if !after.IsZero() && !after.Equal(before) {
			changed = true
			change.Note(name, seconds(before), seconds(after))
		}
	}
	note("atime", info.Accessed, want.accessed)
	note("mtime", info.Modified, want.modified)
	switch {
	case err != nil || check || !changed:
	case want.bothNow:
		err = kit.TouchNow(path)
	default:
		err = os.Chtimes(path, want.accessed, want.modified)
	}
	if err != nil {
		return false, kit.Result{"path": path}.Because(err).Fail("Error while updating modification or access time.")
	}
	return changed, nil
}

func seconds(t time.Time) kit.Real { return kit.Real(float64(t.Unix()) + float64(t.Nanosecond())*1e-9) }
