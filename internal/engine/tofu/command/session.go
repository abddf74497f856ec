package command

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/hcl/v2"

	"labctl/internal/base/term"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/dialect"
	"labctl/internal/engine/tofu/jsonout"
	"labctl/internal/engine/tofu/plans"
	"labctl/internal/engine/tofu/render"
	"labctl/internal/engine/tofu/workdir"
	"labctl/internal/protocol/tool"
)

// session is one command in progress.
type session struct {
	ctx       context.Context
	call      tool.Call
	command   command
	args      []string // after parse, the operands
	flags     *flag.FlagSet
	status    int // of a command that parse has ended
	style     render.Style
	loader    *config.Loader
	stdin     *bufio.Reader
	startDir  string
	workspace string
	dir       func() (string, error)                  // the working folder, after -chdir
	locks     func() (workdir.Locks, hcl.Diagnostics) // the lock file, read once
	logger    logger
	busy      atomic.Pointer[hcl.Range]

	stream          *jsonout.Stream // set by -json
	input           bool
	reveal          bool // -show-sensitive
	concise         bool
	compactWarnings bool
	state           stateFlags
	variables       []variableFlag
	givenAt         map[string]hcl.Range
	early           map[string]setting // the values given, once a module's source or the backend has needed one
	undeclared      int                // names in variable files

	pending     hcl.Diagnostics // not yet shown
	shown       map[string]bool
	mistakeSent bool // a Mistake has been emitted
	tally       plans.Tally
}

func newSession(ctx context.Context, call tool.Call) *session {
	d := dialect.Of(call.Name)
	s := &session{ctx: ctx, call: call, flags: flag.NewFlagSet("", flag.ContinueOnError), loader: config.NewLoader(d),
		style: render.Style{Dialect: d, Colour: bool(term.For(call.Stdout))}, shown: map[string]bool{}, givenAt: map[string]hcl.Range{}, state: stateFlags{lock: true}}
	s.stdin = bufio.NewReader(cmp.Or(call.Stdin, io.Reader(strings.NewReader(""))))
	s.loader.Given, s.loader.Locate = s.givenEarly, s.locateInstalled
	s.dir, s.locks = sync.OnceValues(os.Getwd), sync.OnceValues(s.readLocks)
	s.startDir, _ = os.Getwd() // only path.cwd needs it
	input, err := strconv.ParseBool(os.Getenv("TF_INPUT"))
	s.input = input || err != nil
	return s
}

// printf writes text for people. Under -json it writes nothing.
func (s *session) printf(format string, args ...any) {
	if s.stream == nil {
		fmt.Fprintf(s.call.Stdout, format, args...)
	}
}

func (s *session) note(format string, args ...any) {
	s.printf("%s", render.Note(fmt.Sprintf(format, args...)))
}

func (s *session) printJSON(document any, indent bool) int {
	encoder := json.NewEncoder(s.call.Stdout)
	if indent {
		encoder.SetIndent("", "  ")
	}
	if err := encoder.Encode(document); err != nil {
		return s.fail(diag.As(diag.Environmental, diag.Error(nil, "Failed to write JSON", "%v.", err)))
	}
	return 0
}

// startStream turns to the output of -json: one message a line.
func (s *session) startStream() {
	s.stream = &jsonout.Stream{Style: s.style, Out: s.call.Stdout}
	s.stream.Version()
}

// absolute is filepath.Abs without a system call for each path.
func (s *session) absolute(path string) string {
	dir, err := s.dir()
	if err != nil || filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
