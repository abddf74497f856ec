package callback

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"labctl/internal/protocol/event"
)

// Colour is a kind of line, named by the setting that gives its colour.
type Colour string

// The kinds of lines.
const (
	Plain       Colour = ""
	OK          Colour = "COLOR_OK"
	Changed     Colour = "COLOR_CHANGED"
	Error       Colour = "COLOR_ERROR"
	Skip        Colour = "COLOR_SKIP"
	Unreachable Colour = "COLOR_UNREACHABLE"
	Included    Colour = "COLOR_INCLUDED"
	Verbose     Colour = "COLOR_VERBOSE"
	Debug       Colour = "COLOR_DEBUG"
	Warn        Colour = "COLOR_WARN"
	diffAdd     Colour = "COLOR_DIFF_ADD"
	diffRemove  Colour = "COLOR_DIFF_REMOVE"
	diffLines   Colour = "COLOR_DIFF_LINES"
)

func (r *Result) colour() Colour {
	switch r.Outcome {
	case event.Changed:
		return Changed
	case event.Skipped:
		return Skip
	case event.Failed:
		return Error
	case event.Unreachable:
		return Unreachable
	}
	return OK
}

func (s *screen) paint(colour Colour, text string) string {
	if !s.colours || colour == Plain {
		return text
	}
	name, _ := s.config.Lookup(string(colour))
	start, end := "\x1b["+terminalCode(fmt.Sprint(name))+"m", "\x1b[0m"
	return start + strings.ReplaceAll(text, "\n", end+"\n"+start) + end
}

// terminalCode gives the parameters of the escape sequence for a colour, such as "bright red", color208, rgb530 or gray12.
func terminalCode(name string) string {
	name = cmp.Or(map[string]string{"dark gray": "bright black", "bright gray": "gray", "white": "bright gray"}[name], name)
	hue, bright := strings.CutPrefix(strings.Replace(name, "magenta", "purple", 1), "bright ")
	if i := slices.Index([]string{"black", "red", "green", "yellow", "blue", "purple", "cyan", "gray"}, hue); i >= 0 && bright {
		return fmt.Sprint("1;", 30+i)
	} else if i >= 0 {
		return fmt.Sprint("0;", 30+i)
	}
	scale := strings.TrimRight(name, "0123456789")
	n, _ := strconv.Atoi(name[len(scale):])
	switch scale {
	case "color":
		return fmt.Sprint("38;5;", n)
	case "rgb":
		return fmt.Sprint("38;5;", 16+36*(n/100)+6*(n/10%10)+n%10)
	case "gray":
		return fmt.Sprint("38;5;", 232+n)
	}
	return "0"
}
