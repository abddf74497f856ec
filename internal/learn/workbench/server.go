// Package workbench serves labs to a browser on this machine: guide, editor, terminals and grade.
//
// It is a thin layer. The learner's folder is the only store, and every verdict is the grader's.
// The page's own source is in page/ and needs no build; bundle/ makes the third-party part of it.
package workbench

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"labctl/internal/learn/workspace"
	"labctl/labs"
	"labctl/runner"
)

// DefaultPort is tried first, so that the browser finds its preferences again.
const DefaultPort = 7540

// Options say what to serve.
type Options struct {
	// Dir is a started lab, or else the folder in which each lab gets a folder of its own.
	Dir string
	// Port is on 127.0.0.1. Zero means DefaultPort, or any free one if that is taken.
	Port  int
	Lang  string // empty means the folder's, or the locale's
	Nodes runner.Options
	// Notify, if set, is told as the server ends of what a terminal had yet to tell the learner.
	Notify func(notice string)
}

// Server is one run of the workbench.
type Server struct {
	options  Options
	single   bool // Dir is a started lab, and the only one
	token    string
	listener net.Listener

	mu      sync.Mutex
	lang    string
	benches map[string]*bench // by id; nil once the server has ended
}

// Listen checks the folder and takes the port.
func Listen(options Options) (*Server, error) {
	s := &Server{options: options, token: rand.Text(), benches: map[string]*bench{}}
	folder, err := workspace.Open(options.Dir, options.Lang)
	switch {
	case err == nil:
		s.single, s.options.Dir, s.lang = true, folder.Dir, cmp.Or(folder.Lang, "en")
	case !errors.Is(err, workspace.ErrNotStarted):
		return nil, err
	default:
		if err := fitForLabs(options.Dir); err != nil {
			return nil, err
		}
		s.lang = cmp.Or(options.Lang, workspace.LocaleLang(), "en")
		if s.options.Dir, err = filepath.Abs(options.Dir); err != nil {
			return nil, err
		}
	}
	s.listener, err = net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(cmp.Or(options.Port, DefaultPort)))
	if err != nil && options.Port == 0 {
		s.listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		return nil, fmt.Errorf("%w. Choose another --port, or leave it out", err)
	}
	return s, nil
}

// fitForLabs accepts a folder, or the name of a new one, which is made with the first lab that is started in it.
func fitForLabs(dir string) error {
	info, err := os.Stat(dir)
	if errors.Is(err, fs.ErrNotExist) {
		if slices.Contains(labs.BuiltinNames(), dir) {
			return fmt.Errorf("%s is a lab, and serve takes a folder. Run `labctl start %[1]s %[1]s` first, or `labctl serve` for the catalogue", dir)
		}
		info, err = os.Stat(filepath.Dir(filepath.Clean(dir)))
	}
	if err != nil || !info.IsDir() {
		return fmt.Errorf("%s is not a folder. Name a started lab, or a folder in which to keep your labs", dir)
	}
	return nil
}

// Dir is the folder that is served.
func (s *Server) Dir() string { return s.options.Dir }

// URL is the link to open. It holds the token.
func (s *Server) URL() string {
	link := fmt.Sprintf("http://%s/%s/", s.listener.Addr(), s.token)
	if s.single {
		link += "#/" + url.PathEscape(filepath.Base(s.options.Dir))
	}
	return link
}

// Serve answers until the context ends, and returns once no node is left.
func (s *Server) Serve(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	web := &http.Server{
		Handler:           s.guard(s.routes()),
		ReadHeaderTimeout: 30 * time.Second,
		BaseContext:       func(net.Listener) context.Context { return ctx },
	}
	context.AfterFunc(ctx, func() { _ = web.Close() })
	err := web.Serve(s.listener)
	stop()

	s.mu.Lock()
	benches := s.benches
	s.benches = nil
	s.mu.Unlock()
	for id, b := range benches {
		for _, notice := range b.close() {
			if s.options.Notify != nil {
				s.options.Notify(id + ": " + notice)
			}
		}
	}
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

func (s *Server) language() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lang
}

func (s *Server) setLanguage(r *http.Request) (none, error) {
	request, err := body[struct{ Lang string }](r)
	if err != nil {
		return none{}, err
	}
	lang, err := workspace.ParseLang(request.Lang)
	if err != nil {
		return none{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lang = lang
	for _, b := range s.benches {
		err = errors.Join(err, b.translate(lang))
	}
	return none{}, err
}

// bench returns the open lab that a request names, opening it if need be.
func (s *Server) bench(r *http.Request) (*bench, error) {
	id := r.PathValue("lab")
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.benches == nil {
		return nil, refuse(http.StatusServiceUnavailable, "labctl serve is ending.")
	}
	if s.benches[id] == nil {
		dir, started := s.started()[id]
		if !started {
			return nil, refuse(http.StatusNotFound, "No lab called %q has been started here.", id)
		}
		folder, err := workspace.Open(dir, s.lang)
		if err != nil {
			return nil, err
		}
		s.benches[id] = newBench(folder, s.options.Nodes)
	}
	return s.benches[id], nil
}
