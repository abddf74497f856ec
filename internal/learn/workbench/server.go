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

	"labctl/internal/base/message"
	"labctl/internal/learn/workspace"
	"labctl/labs"
	"labctl/runner"
)

// DefaultPort is tried first, so that the browser finds its preferences again.
const DefaultPort = 7540

// Options say what to serve.
type Options struct {
	// Dir is a started lab or course, or else the folder in which each lab gets a folder of its own.
	Dir string
	// Port is on 127.0.0.1. Zero means DefaultPort, or any free one if that is taken.
	Port  int
	Lang  string // empty means the folder's, the one last chosen, or else the browser's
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
	chosen  bool              // the language is someone's choice, which the browser's does not override
	benches map[string]*bench // by id; nil once the server has ended

	probed sync.Map // the kinds of nodes that have been seen to start
}

// Listen checks the folder and takes the port.
func Listen(options Options) (*Server, error) {
	s := &Server{options: options, token: rand.Text(), benches: map[string]*bench{}}
	folder, err := workspace.Open(options.Dir, options.Lang)
	switch {
	case err == nil:
		s.single, s.options.Dir, options.Lang = true, folder.Dir, cmp.Or(options.Lang, folder.ChosenLang())
	case !errors.Is(err, workspace.ErrNotStarted):
		return nil, err
	default:
		if course, err := workspace.OpenCourse(options.Dir); err == nil {
			options.Dir, options.Lang = course.Dir, cmp.Or(options.Lang, course.ChosenLang())
		} else if !errors.Is(err, workspace.ErrNoCourse) {
			return nil, err
		}
		if err := fitForLabs(options.Dir); err != nil {
			return nil, err
		}
		if s.options.Dir, err = filepath.Abs(options.Dir); err != nil {
			return nil, err
		}
	}
	chosen := cmp.Or(options.Lang, workspace.PreferredLang())
	s.lang, s.chosen = cmp.Or(chosen, workspace.LocaleLang(), message.English), chosen != ""
	s.listener, err = net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(cmp.Or(options.Port, DefaultPort)))
	if err != nil && options.Port == 0 {
		s.listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		return nil, message.New("workbench.port-taken").With("Cause", err.Error())
	}
	return s, nil
}

// fitForLabs accepts a folder, or the name of a new one, which is made with the first lab that is started in it.
func fitForLabs(dir string) error {
	info, err := os.Stat(dir)
	if errors.Is(err, fs.ErrNotExist) {
		if slices.Contains(labs.BuiltinNames(), dir) {
			return message.New("workbench.lab-not-folder").With("Lab", dir)
		}
		info, err = os.Stat(filepath.Dir(filepath.Clean(dir)))
	}
	if err != nil || !info.IsDir() {
		return message.New("workbench.not-a-folder").With("Dir", dir)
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
	// Closing the server does not wait for requests, which may be writing to a folder or trying nodes.
	var requests sync.WaitGroup
	handler := s.guard(s.routes())
	web := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !s.admit(&requests) {
				s.fail(w, ending())
				return
			}
			defer requests.Done()
			handler.ServeHTTP(w, r)
		}),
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
	for _, b := range benches {
		b.stop()
	}
	requests.Wait()
	for id, b := range benches {
		for _, notice := range b.close() {
			if s.options.Notify != nil {
				s.options.Notify(id + ": " + notice.In(s.Language()))
			}
		}
	}
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

// admit counts a request in, unless the server has ended.
func (s *Server) admit(requests *sync.WaitGroup) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.benches != nil {
		requests.Add(1)
	}
	return s.benches != nil
}

func ending() error { return refuse(http.StatusServiceUnavailable, message.New("workbench.ending")) }

// bench returns the open lab that a request names, opening it if need be.
func (s *Server) bench(r *http.Request) (*bench, error) {
	id := r.PathValue("lab")
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.benches == nil {
		return nil, ending()
	}
	if s.benches[id] == nil {
		dir, started := s.started()[id]
		if !started {
			return nil, refuse(http.StatusNotFound, message.New("workbench.not-started").With("Lab", id))
		}
		folder, err := workspace.Open(dir, s.lang)
		if err != nil {
			return nil, err
		}
		s.benches[id] = newBench(folder, s.options.Nodes)
	}
	return s.benches[id], nil
}
