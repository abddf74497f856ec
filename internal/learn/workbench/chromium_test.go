package workbench

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"labctl/internal/testing/need"
	"labctl/internal/testing/nodetest"
)

// browser is a headless Chromium on a site. It uses only the mouse and the keyboard, and waits for
// conditions, never for a time.
type browser struct {
	*site
	ctx context.Context
}

func chromium(t *testing.T) string {
	for _, name := range []string{"chromium", "google-chrome", "chromium-browser"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	need.Missing(t, "needs chromium on PATH")
	return ""
}

// browse opens the site. The test fails if the page throws, or tries anything that its policy forbids.
func browse(t *testing.T) *browser {
	t.Helper()
	nodetest.Need(t, "sandbox")
	return browseSite(serve(t))
}

func browseSite(s *site) *browser {
	t := s.T
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium(t)), chromedp.StartTimeout(patience),
		chromedp.DisableGPU, chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	for _, name := range []string{"disable-background-networking", "disable-component-update", "disable-sync", "disable-quic", "no-first-run"} {
		options = append(options, chromedp.Flag(name, true))
	}
	b := &browser{site: s}
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	var quit context.CancelFunc
	b.ctx, quit = chromedp.NewContext(allocator)
	messages, read := chromedp.Console(b.ctx), make(chan struct{})
	go func() {
		defer close(read)
		for message, err := range messages {
			if err == nil && (message.IsException() || message.Source == "security") {
				t.Errorf("the page's console says: %s", message)
			}
		}
	}()
	t.Cleanup(func() {
		quit()
		release()
		<-read
	})
	b.do(chromedp.EmulateViewport(1366, 768))
	b.onEveryPage("testdata/aim.js")
	if jittery {
		b.onEveryPage("testdata/jitter.js")
	}
	b.do(chromedp.Navigate(b.base))
	return b
}

// onEveryPage has a script run before each page's own.
func (b *browser) onEveryPage(path string) {
	b.Helper()
	script, err := os.ReadFile(path)
	if err != nil {
		b.Fatal(err)
	}
	b.do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, cdppage.AddScriptToEvaluateOnNewDocument, cdppage.AddScriptToEvaluateOnNewDocumentParams{Source: string(script)})
		return err
	}))
}

// A jittery run brings out races: it holds up the page, and the test too, at random.
var jittery = os.Getenv("LABCTL_TEST_JITTER") != ""

func hesitate() {
	if jittery && rand.N(8) == 0 {
		time.Sleep(rand.N(time.Second))
	}
}

func (b *browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, actions...); err != nil {
		b.Fatal(err)
	}
}

// eval gives an expression's value as text, or nothing while the page is loading or the expression throws.
func (b *browser) eval(format string, args ...any) string {
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	text, _ := chromedp.Run(ctx, chromedp.Evaluate[string]("String("+fmt.Sprintf(format, args...)+")"))
	return text
}

func (b *browser) await(what string, done func() bool) {
	b.Helper()
	hesitate()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(40 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.Fatalf("waiting for %s; the page shows:\n%s", what, b.eval("document.body.innerText"))
		}
	}
}

func (b *browser) text(selector string) string {
	return strings.ReplaceAll(b.eval("document.querySelector(%q).innerText", selector), "\u00a0", " ")
}

func (b *browser) see(selector, want string) {
	b.Helper()
	b.await(fmt.Sprintf("%q in %s", want, selector), func() bool { return strings.Contains(b.text(selector), want) })
}

func (b *browser) find(selector string) {
	b.Helper()
	b.await(selector, func() bool { return b.eval("!!document.querySelector(%q)", selector) == "true" })
}

// click waits for a chance to click the middle of an element, and says where that was. See testdata/aim.js.
func (b *browser) click(selector string) (x, y float64) {
	b.Helper()
	b.await("a chance to click "+selector, func() bool {
		if _, err := fmt.Sscanf(b.eval("aim(%q)", selector), "%g,%g", &x, &y); err != nil {
			return false
		}
		hesitate()
		b.do(chromedp.MouseClickXY(x, y))
		return b.eval("missed") == "false"
	})
	return x, y
}

func (b *browser) doubleClick(selector string) {
	b.Helper()
	x, y := b.click(selector)
	b.do(chromedp.MouseClickXY(x, y, chromedp.ClickCount(2)))
}

// keys sends each key's text with its press, as a keyboard does. chromedp.KeyEvent sends the two apart,
// which a terminal takes for two keys.
func (b *browser) keys(text string) {
	b.Helper()
	for _, key := range text {
		hesitate()
		events := kb.Encode(key)
		if len(events) == 3 {
			events[0].Text = events[1].Text
			events = slices.Delete(events, 1, 2)
		}
		for _, event := range events {
			b.do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
				_, err := chromedp.Call(ctx, input.DispatchKeyEvent, *event)
				return err
			}))
		}
	}
}

func (b *browser) control(key string) {
	b.Helper()
	b.do(chromedp.KeyEvent(key, chromedp.KeyModifiers(kb.ModifierCtrl)))
}

// append types at the end of the file that the editor shows, once that is the one named.
func (b *browser) append(path, text string) {
	b.Helper()
	b.click(fmt.Sprintf(".text:has(.cm-content[aria-label=%q])", path))
	b.control(kb.End)
	b.keys(text)
}

func (b *browser) save() {
	b.Helper()
	b.find("#save:enabled")
	b.control("s")
	b.find("#save:disabled")
}

// answer gives an answer in the guide: choices by their letters, or else a text.
func (b *browser) answer(id, text string) {
	b.Helper()
	form := fmt.Sprintf("[data-question=%q]", id)
	b.find(form)
	if b.eval("!!document.querySelector(%q)", form+" textarea") == "true" {
		b.click(form + " textarea")
		b.keys(text + "\n")
	} else {
		for letter := range strings.SplitSeq(text, ", ") {
			b.click(fmt.Sprintf("%s input[value=%q]", form, letter))
		}
		b.find(form + " button:enabled")
		b.keys("\n")
	}
	b.find(form + " .verdict")
}

// fill answers the dialog that is open with a text in place of the one that it offers.
func (b *browser) fill(text string) {
	b.Helper()
	b.find("dialog input:focus")
	b.control("a")
	b.keys(text + "\n")
}

// hold keeps back the page's next GET of an address with an ending, until the test evaluates proceed().
func (b *browser) hold(ending string) {
	b.eval(`(() => {
		const fetch = window.fetch;
		window.held = false;
		window.fetch = (url, options) => {
			if (options.method !== "GET" || !url.endsWith(%q)) return fetch(url, options);
			Object.assign(window, { fetch, held: true });
			return new Promise((resolve) => (window.proceed = resolve)).then(() => fetch(url, options));
		};
	})()`, ending)
}

func (b *browser) awaitHeld() {
	b.Helper()
	b.await("the request that is to be held", func() bool { return b.eval("held") == "true" })
}

// part runs a subtest that begins where the last one ended.
func (b *browser) part(name string, test func(t *testing.T)) {
	whole := b.T
	if !whole.Run(name, func(part *testing.T) {
		b.T = part
		defer func() { b.T = whole }()
		test(part)
	}) {
		whole.FailNow()
	}
}

// view checks that the page fits its window. If LABCTL_TEST_SCREENSHOTS names a folder, a picture goes there.
func (b *browser) view(name string) {
	b.Helper()
	if over := b.eval("[document.documentElement.scrollWidth - innerWidth, document.documentElement.scrollHeight - innerHeight].some(n => n > 0)"); over != "false" {
		b.Errorf("%s is larger than its window", name)
	}
	if dir := os.Getenv("LABCTL_TEST_SCREENSHOTS"); dir != "" {
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		if err := cmp.Or(err, os.WriteFile(filepath.Join(dir, name+".png"), picture, 0o644)); err != nil {
			b.Error(err)
		}
	}
}
