//go:build !linux && !darwin

package kit

import (
	"errors"
	"os"
	"os/exec"
)

// CanManage is whether modules can act on this kind of machine. The worker refuses them where not.
const CanManage = false

func killAsGroup(*exec.Cmd) {}

// Detach does nothing here.
func Detach(*exec.Cmd) {}

func exitCode(state *os.ProcessState) int { return state.ExitCode() }

func inspect(string, bool) (Info, error) { return Info{}, errors.ErrUnsupported }

// Permits permits nothing here.
func Permits(string, uint32) bool { return false }

// IsReadOnly knows of no mounts here.
func IsReadOnly(string) bool { return false }

// TouchNow is not available here.
func TouchNow(string) error { return errors.ErrUnsupported }
