package kit

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// Result is what a module returns, and a playbook registers. Its values are those of JSON.
type Result map[string]any

// Changed reports whether the result says that something changed.
func (r Result) Changed() bool { return r["changed"] == true }

// Failed reports whether the result is that of a failure.
func (r Result) Failed() bool { return r["failed"] == true }

// With adds the entries of another result and returns r.
func (r Result) With(more Result) Result {
	maps.Copy(r, more)
	return r
}

// Fail returns the error of a module that fails with r as its result.
func (r Result) Fail(format string, args ...any) error {
	return &Failure{Message: fmt.Sprintf(format, args...), Result: r}
}

// CauseKey is the entry of a failed result that says why. It is shown to the user, but not registered.
const CauseKey = "_cause"

// Because notes the error behind a failure and returns r.
func (r Result) Because(err error) Result { return r.With(Result{CauseKey: Describe(err)}) }

// DeclinedKey marks a result made by Declined. It is not registered.
const DeclinedKey = "_declined"

// Declined is the result of a task that is skipped before its changed_when, failed_when and until apply.
func Declined(reason string) Result { return Result{"skipped": true, "msg": reason, DeclinedKey: true} }

// Failure is a module's own verdict that its task failed.
type Failure struct {
	Message string
	Result  Result
}

func (f *Failure) Error() string { return f.Message }

// Fail returns the error of a module that fails with a message alone.
func Fail(format string, args ...any) error { return Result{}.Fail(format, args...) }

// Unsupported is the error for what Ansible can do and we cannot. It is never the learner's fault.
type Unsupported struct {
	What string // the subject of a sentence, such as `The option "x" of copy`
	Cure string // empty for the usual one
}

func (u *Unsupported) Error() string { return u.What + " is not supported by labctl." }

// Lack returns an Unsupported error.
func Lack(format string, args ...any) error { return &Unsupported{What: fmt.Sprintf(format, args...)} }

// AsResult turns an error into the result of a failed task.
func AsResult(err error) Result {
	result := Result{}
	if failure, ok := errors.AsType[*Failure](err); ok {
		result.With(failure.Result)
	}
	return result.With(Result{"failed": true, "msg": Describe(err)})
}

// Describe words an error of the system as Ansible's users are used to seeing, and searching for, it.
func Describe(err error) string {
	errno, ok := errors.AsType[syscall.Errno](err)
	if !ok {
		return err.Error()
	}
	reason := errno.Error()
	text := fmt.Sprintf("[Errno %d] %s%s", int(errno), strings.ToUpper(reason[:1]), reason[1:])
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Sprintf("%s: '%s'", text, failed.Path)
	}
	if failed, ok := errors.AsType[*os.LinkError](err); ok {
		return fmt.Sprintf("%s: '%s' -> '%s'", text, failed.Old, failed.New)
	}
	return text
}

// Real is a number that stays a float in a result even when it is whole.
type Real float64

// MarshalJSON always writes a decimal point.
func (r Real) MarshalJSON() ([]byte, error) {
	text := strconv.FormatFloat(float64(r), 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return []byte(text), nil
}

// Optional returns nil for empty text, which a result shows as null.
func Optional(text string) any {
	if text == "" {
		return nil
	}
	return text
}

// Lines splits text at line ends of any kind and drops them. It never returns nil.
func Lines(text string) []string {
	lines := []string{}
	for text != "" {
		end := strings.IndexAny(text, "\n\r\v\f")
		if end < 0 {
			return append(lines, text)
		}
		lines = append(lines, text[:end])
		if strings.HasPrefix(text[end:], "\r\n") {
			end++
		}
		text = text[end+1:]
	}
	return lines
}

// Choose gives one of two words.
func Choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
