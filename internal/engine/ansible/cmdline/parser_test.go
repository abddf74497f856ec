package cmdline

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/protocol/tool"
)

func parse(line string) (*Options, []string, string, error) {
	var out strings.Builder
	o := &Options{}
	p := NewParser(tool.Call{Name: "ansible", Args: strings.Split(line, "|"), Stdout: &out, Stderr: &out}, "PATTERN", "Run.")
	o.AddInventory(p)
	o.AddRun(p)
	args, err := p.Parse()
	return o, args, out.String(), err
}

func TestSpellings(t *testing.T) {
	for line, want := range map[string]string{
		"a|-i|x|b|-iy|--inventory=z": `["a" "b"] ["x" "y" "z"] "" [] false 0`,
		"-vvCl|web|--verb":           `[] [] "web" [] true 3`,
		"--lim|a|--extra|k=v w|-e=b": `[] [] "a" ["k=v w" "b"] false 0`,
		"-ek=a b|-|-1|--|-C":         `["-" "-1" "-C"] [] "" ["k=a b"] false 0`,
	} {
		o, args, _, err := parse(line)
		if got := fmt.Sprintf("%q %q %q %q %v %d", args, o.Sources, o.Limit, o.Extra, o.Check, o.verbosity); got != want || err != nil {
			t.Errorf("%s: got %s (%v), want %s", line, got, err, want)
		}
	}
}

func TestWrongCallsExitWithTwo(t *testing.T) {
	for line, want := range map[string]string{
		"--chekc":   `There is no option --chekc. Did you mean "--check"?`,
		"--li":      "The option --li could mean --limit or --list-hosts.",
		"-i|-C":     "The option -i needs a value: -i SOURCE.",
		"--check=1": "The option --check takes no value.",
		"-f|many":   `The option -f/--forks needs a whole number, not "many".`,
		"-Cz":       "There is no option -z.",
	} {
		if _, _, _, err := parse(line); diag.ExitStatus(err) != 2 || err.Error() != want {
			t.Errorf("%s: got %v, want %s", line, err, want)
		}
	}
}

func TestHelpAndVersion(t *testing.T) {
	t.Setenv("LABCTL_ANSIBLE_VERSION", "2.17")
	for line, want := range map[string]string{"-h": "-l, --limit PATTERN", "--version": "ansible [core 2.17.6]\n"} {
		if _, _, out, err := parse(line); !errors.Is(err, ErrDone) || !strings.Contains(out, want) {
			t.Errorf("%s: %v:\n%s", line, err, out)
		}
	}
}
