package machine

import "golang.org/x/sys/unix"

// lowLimits names, by the options of ulimit, the hard limits that a node inherits and that could stop honest work.
func lowLimits() (options []string) {
	for _, limit := range []struct {
		option   string
		resource int
		enough   uint64
	}{
		{"-d", unix.RLIMIT_DATA, unix.RLIM_INFINITY},
		{"-f", unix.RLIMIT_FSIZE, 1 << 30},
		{"-n", unix.RLIMIT_NOFILE, 1024},
		{"-s", unix.RLIMIT_STACK, 8 << 20},
		{"-t", unix.RLIMIT_CPU, 3600},
		{"-u", unix.RLIMIT_NPROC, 1024},
		{"-v", unix.RLIMIT_AS, unix.RLIM_INFINITY},
	} {
		var has unix.Rlimit
		if unix.Getrlimit(limit.resource, &has) == nil && has.Max < limit.enough {
			options = append(options, limit.option)
		}
	}
	return options
}
