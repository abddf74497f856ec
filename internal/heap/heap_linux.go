// A later runtime may lay out its heap otherwise, or hide setGCPercent. Measure before you raise the bound.
//go:build !go1.27

package heap

import (
	"runtime"
	"syscall"
	"unsafe"

	_ "labctl/internal/launcher" // it goes first, as it ends before it could gain
)

// Importing runtime/debug for this would put the package after every library that compiles a regexp.
//
//go:linkname setGCPercent runtime/debug.setGCPercent
func setGCPercent(percent int32) (previous int32)

const (
	// chunk is how much the runtime maps at a time.
	chunk = 4 << 20
	// firstPercent puts off the first collection until 12 MB have been allocated besides the spacer.
	firstPercent = 400
)

func init() {
	if _, chosen := syscall.Getenv("GOGC"); chosen {
		return
	}
	usual := setGCPercent(firstPercent)
	// The spacer is never touched. Being over a chunk, it makes the runtime map two, and what it leaves
	// of them is where the next objects go: one fault then brings 2 MB, and not 4 KB.
	spacer := &make([]byte, chunk+1)[0]
	_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, uintptr(unsafe.Pointer(spacer)), 3*chunk, syscall.MADV_HUGEPAGE)
	runtime.AddCleanup(spacer, func(percent int32) { setGCPercent(percent) }, usual)
}
