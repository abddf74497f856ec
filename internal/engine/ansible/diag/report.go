package diag

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"labctl/internal/protocol/event"
)

// Reporter shows errors and warnings and tells the grader. It is safe for concurrent use.
// A nil Reporter drops everything.
type Reporter struct {
	out  io.Writer
	emit func(event.Event)

	mu     sync.Mutex
	warned map[string]bool
}

// NewReporter writes to stderr. emit may be nil.
func NewReporter(stderr io.Writer, emit func(event.Event)) *Reporter {
	return &Reporter{out: stderr, emit: emit, warned: map[string]bool{}}
}

// Fail shows the error that ends a command, emits it and returns the exit status. For nil it returns 0.
func (r *Reporter) Fail(err error) int {
	if r == nil || err == nil {
		return ExitStatus(err)
	}
	r.mu.Lock()
	fmt.Fprint(r.out, Format("ERROR", err))
	r.mu.Unlock()
	r.Emit(err)
	return ExitStatus(err)
}

// Emit tells the grader of an error without showing it.
func (r *Reporter) Emit(err error) {
	if r != nil && r.emit != nil && err != nil {
		r.emit(From(err).Event())
	}
}

// Warnf shows a warning, once however often it is given.
func (r *Reporter) Warnf(format string, args ...any) {
	r.once("[WARNING]: " + fmt.Sprintf(format, args...) + "\n")
}

// Warn shows an error that does not end the command as a warning, with its source line, once.
func (r *Reporter) Warn(err error) { r.once(Format("WARNING", err)) }

// Deprecate is Warn for a use that a later version of Ansible will not allow.
func (r *Reporter) Deprecate(err error) { r.once(Format("DEPRECATION WARNING", err)) }

func (r *Reporter) once(text string) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.warned[text] {
		r.warned[text] = true
		fmt.Fprint(r.out, text)
	}
}

// Format lays out an error under a label such as "ERROR": message, origin, source lines and cure.
func Format(label string, err error) string {
	e := From(err)
	var b strings.Builder
	fmt.Fprintf(&b, "[%s]: %s\n", label, e.Message)
	if e.Pos.File != "" {
		at := e.Pos
		at.File = InEvent(at).File
		fmt.Fprintf(&b, "Origin: %s\n", at)
		if lines := excerpt(at); lines != "" {
			fmt.Fprintf(&b, "\n%s\n", lines)
		}
	}
	if e.Cure != "" {
		b.WriteString(e.Cure + "\n")
	}
	return b.String()
}

const (
	linesBefore = 2
	widestLine  = 160
)

// excerpt quotes the line at p, the lines before it and a mark under the column.
func excerpt(p event.Position) string {
	if info, err := os.Stat(p.File); p.Line <= 0 || err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(p.File)
	if err != nil {
		return ""
	}
	defer file.Close()
	var b strings.Builder
	width := len(strconv.Itoa(p.Line))
	lines := bufio.NewScanner(file)
	for n := 1; n <= p.Line && lines.Scan(); n++ {
		if n == 1 && strings.HasPrefix(lines.Text(), "$ANSIBLE_VAULT;") {
			return "" // the position is in the decrypted text
		}
		if n >= p.Line-linesBefore {
			fmt.Fprintf(&b, "%*d %s\n", width, n, printable(lines.Text()))
		}
		if n == p.Line && p.Column > 0 && p.Column <= widestLine {
			fmt.Fprintf(&b, "%*s^ column %d\n", width+p.Column, "", p.Column)
		}
	}
	return b.String()
}

// printable keeps a quoted line from steering or flooding the terminal, with each character in its column.
func printable(line string) string {
	runes := []rune(strings.TrimPrefix(line, "\ufeff"))
	if len(runes) > widestLine {
		runes = append(runes[:widestLine], '…')
	}
	for i, r := range runes {
		if r == '\t' {
			runes[i] = '→'
		} else if unicode.IsControl(r) {
			runes[i] = '\ufffd'
		}
	}
	return string(runes)
}
