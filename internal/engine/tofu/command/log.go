package command

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"labctl/internal/engine/tofu/engine"
)

type logLevel int

const (
	logOff logLevel = iota
	logError
	logWarn
	logInfo
	logDebug
	logTrace
)

func logLevelNames() []string { return []string{"OFF", "ERROR", "WARN", "INFO", "DEBUG", "TRACE"} }

// logger is the log that TF_LOG asks for. Its form is the real tools'; what it tells is this engine's own work.
type logger struct {
	out            io.Writer
	core, provider logLevel
	json           bool
}

// startLog opens the log, if one is wanted, and returns what closes it.
func (s *session) startLog() (stop func()) {
	level := func(variable string) logLevel {
		word := strings.ToUpper(cmp.Or(os.Getenv(variable), os.Getenv("TF_LOG"), "OFF"))
		if i := slices.Index(logLevelNames(), word); i >= 0 {
			return logLevel(i)
		}
		return logTrace // as for JSON, and for the 1 or true of old courses
	}
	s.logger = logger{out: s.call.Stderr, core: level("TF_LOG_CORE"), provider: level("TF_LOG_PROVIDER"), json: strings.EqualFold(os.Getenv("TF_LOG"), "JSON")}
	stop = func() {}
	if path := os.Getenv("TF_LOG_PATH"); path != "" {
		if file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o666); err != nil {
			fmt.Fprintf(s.call.Stderr, "Error opening log file: %v\n", err)
		} else {
			s.logger.out, stop = file, func() { _ = file.Close() } // a log that is cut short fails no command
		}
	}
	s.log(logInfo, "%s version: %s", s.style.Product, s.style.Version)
	s.log(logDebug, "using labctl's built-in engine and providers")
	s.log(logInfo, "Go runtime version: %s", runtime.Version())
	s.log(logInfo, "CLI args: %#v", append([]string{s.call.Name}, s.call.Args...))
	s.log(logTrace, "working in %s", s.startDir)
	return stop
}

func (s *session) log(level logLevel, format string, args ...any) {
	if level <= s.logger.core {
		s.logger.write(level, fmt.Sprintf(format, args...))
	}
}

func (l logger) write(level logLevel, message string) {
	name, now := logLevelNames()[level], time.Now()
	if !l.json {
		fmt.Fprintf(l.out, "%s %-7s %s\n", now.Format("2006-01-02T15:04:05.000Z0700"), "["+name+"]", message)
		return
	}
	_ = json.NewEncoder(l.out).Encode(map[string]string{ // a log that is cut short fails no command
		"@level": strings.ToLower(name), "@message": message, "@timestamp": now.Format("2006-01-02T15:04:05.000000Z07:00")})
}

// logProgress logs each call of a provider.
func (s *session) logProgress(p engine.Progress) {
	level := logDebug
	if p.Failed {
		level = logError
	}
	if level > s.logger.provider {
		return
	}
	line := s.style.Progress(p)
	if p.Failed {
		line = p.Addr.String() + ": failed"
	}
	if line != "" {
		s.logger.write(level, "provider.terraform-provider-"+p.Addr.Resource.Provider()+": "+line)
	}
}
