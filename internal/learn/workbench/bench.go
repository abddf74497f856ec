package workbench

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"labctl/grader"
	"labctl/internal/base/message"
	"labctl/internal/learn/workspace"
	"labctl/runner"
)

// pollEvery is how often the folder is looked at while a page is open.
const pollEvery = 300 * time.Millisecond

// bench is one open lab. It lasts as long as the server, so pages may come and go.
type bench struct {
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
	options runner.Options

	folder  atomic.Pointer[workspace.Folder] // in the current language
	feed    feed
	viewers atomic.Int32
	visits  atomic.Int64 // of pages, in all
	wake    chan struct{}
	editing sync.Mutex // from comparing a file's version to writing it
	looking sync.Mutex // so that an older look at the folder is never posted over a newer one
	looked  folderView

	choosing sync.Mutex
	checkers map[string]*workspace.Checker // by language

	nodes nodes
}

func newBench(folder *workspace.Folder, options runner.Options) *bench {
	b := &bench{options: options, feed: feed{parts: parts{}}, wake: make(chan struct{}, 1), checkers: map[string]*workspace.Checker{}}
	b.ctx, b.stop = context.WithCancel(context.Background())
	b.nodes.init(folder.Lab.NodeNames())
	b.show(folder)
	publish(&b.feed, "grading", true)
	publish(&b.feed, "nodes", nodesView{})
	b.running.Go(b.watch)
	b.running.Go(b.drawLive)
	return b
}

func (b *bench) show(folder *workspace.Folder) {
	b.folder.Store(folder)
	publish(&b.feed, "lab", labViewOf(folder))
	b.changed()
}

func (b *bench) translate(lang string) error {
	folder, err := workspace.Open(b.folder.Load().Dir, lang)
	if err != nil {
		return err
	}
	b.show(folder)
	b.running.Go(b.translateNodes)
	return nil
}

func (b *bench) close() (notices []message.Message) {
	b.stop()
	notices = b.closeNodes()
	b.running.Wait()
	for _, checker := range b.checkers {
		_ = checker.Close()
	}
	return notices
}

// checker chooses a runtime when one is first needed, and again after a failure.
func (b *bench) checker(folder *workspace.Folder) (*workspace.Checker, error) {
	b.choosing.Lock()
	defer b.choosing.Unlock()
	if b.checkers[folder.Lang] == nil {
		g, err := grader.New(b.ctx, folder.Lab, b.options)
		if err != nil {
			return nil, err
		}
		b.checkers[folder.Lang] = &workspace.Checker{Folder: folder, Grader: g}
	}
	return b.checkers[folder.Lang], nil
}

// changed tells the pages of the folder as it is now, and has it graded.
func (b *bench) changed() {
	b.look(b.folder.Load())
	select {
	case b.wake <- struct{}{}:
	default:
	}
}

func (b *bench) look(folder *workspace.Folder) (fingerprint uint64) {
	b.looking.Lock()
	defer b.looking.Unlock()
	b.looked = folderViewOf(folder, b.looked)
	publish(&b.feed, "folder", b.looked)
	return b.looked.Fingerprint
}

// watch grades the folder whenever it changes, whoever changed it, and for each page that opens, so that a
// reload tries again what could not be graded. A newer save interrupts an older grade.
func (b *bench) watch() {
	var graded *workspace.Folder
	var fingerprint uint64
	var visits int64
	var grading sync.WaitGroup
	interrupt := func() {}
	for {
		select {
		case <-b.ctx.Done():
			interrupt()
			grading.Wait()
			return
		case <-b.wake:
		}
		if b.viewers.Load() == 0 {
			continue
		}
		folder, visitsNow := b.folder.Load(), b.visits.Load()
		if now := b.look(folder); now != fingerprint || folder != graded || visitsNow != visits {
			interrupt()
			grading.Wait()
			ctx, cancel := context.WithCancel(b.ctx)
			graded, fingerprint, visits, interrupt = folder, now, visitsNow, cancel
			publish(&b.feed, "grading", true)
			grading.Go(func() {
				defer cancel()
				if report := b.grade(ctx, folder); ctx.Err() == nil {
					publish(&b.feed, "report", report)
					publish(&b.feed, "grading", false)
				}
			})
		}
	}
}

// ping tells a page why a lab does not open, which a refused WebSocket cannot.
func (b *bench) ping(*http.Request) (none, error) { return none{}, nil }

func (b *bench) serveEvents(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = conn.CloseNow() }()
	b.visits.Add(1)
	b.viewers.Add(1)
	defer b.viewers.Add(-1)
	ctx, seen := conn.CloseRead(r.Context()), parts{}
	b.changed()
	changes := b.folder.Load().Watch(ctx, pollEvery)
	for {
		fresh, more := b.feed.updates(seen)
		if len(fresh) > 0 && wsjson.Write(ctx, conn, fresh) != nil {
			return
		}
		select {
		case <-more:
		case <-changes:
			b.changed()
		case <-ctx.Done():
			return
		}
	}
}
