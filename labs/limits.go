package labs

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Limits bound what one submission may use. Passing one fails the step.
type Limits struct {
	Memory     Size `toml:"memory" doc:"Memory for all processes of one node. The default is \"512MB\"."`
	Processes  int  `toml:"processes" doc:"Processes and threads on one node. The default is 512."`
	Disk       Size `toml:"disk" doc:"What may be written on one node. The default is \"256MB\"."`
	Output     Size `toml:"output" doc:"What one step may print. The default is \"4MB\"."`
	Submission Size `toml:"submission" doc:"The size of a submission, less generated files. The default is \"16MB\"."`
	Files      int  `toml:"files" doc:"The number of files and folders in a submission. The default is 2000."`
}

var defaultLimits = Limits{Memory: 512 << 20, Processes: 512, Disk: 256 << 20, Output: 4 << 20, Submission: 16 << 20, Files: 2000}

const defaultTimeout = Duration(30 * time.Second)

// Size is a number of bytes, written as "64KB", "512MB" or "2GB", in powers of 1024.
type Size int64

var sizeUnits = []struct {
	name  string
	bytes Size
}{{"GB", 1 << 30}, {"MB", 1 << 20}, {"KB", 1 << 10}}

// UnmarshalText reads a size.
func (s *Size) UnmarshalText(text []byte) error {
	for _, unit := range sizeUnits {
		if digits, found := strings.CutSuffix(strings.ToUpper(string(text)), unit.name); found {
			if n, err := strconv.ParseUint(strings.TrimSpace(digits), 10, 24); err == nil && n > 0 {
				*s = Size(n) * unit.bytes
				return nil
			}
		}
	}
	return fmt.Errorf(`%q is not a size: write a whole number and KB, MB or GB, as in "512MB".`, text)
}

func (s Size) String() string {
	for _, unit := range sizeUnits {
		if s%unit.bytes == 0 {
			return fmt.Sprintf("%d%s", s/unit.bytes, unit.name)
		}
	}
	return fmt.Sprintf("%d bytes", int64(s))
}

// Duration is a length of time, written as "30s" or "2m".
type Duration time.Duration

// UnmarshalText reads a duration.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil || parsed <= 0 {
		return fmt.Errorf(`%q is not a length of time: write it as in "30s" or "2m".`, text)
	}
	*d = Duration(parsed)
	return nil
}

func (d Duration) String() string { return time.Duration(d).String() }
