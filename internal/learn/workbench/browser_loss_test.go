package workbench

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"labctl/internal/testing/need"
)

func (b *browser) holds(name, want string) {
	b.Helper()
	b.await(name+" to hold "+want, func() bool { return strings.Contains(b.read(name), want) })
}

func TestNothingTypedInThePageIsLost(t *testing.T) {
	t.Parallel()
	need.Thorough(t)
	b := browse(t)
	b.click("[data-lab=garden] button")
	b.click("#next")
	b.arrive("plant")

	b.part("a new lab is not red, and says how commands are graded", func(*testing.T) {
		b.see(".checks", "Not started")
		b.see(".check.open", "Save commands")
		b.find(".stop.open[data-step=plant]")
	})

	b.part("a ticked choice outlasts Next step", func(*testing.T) {
		b.click("[data-question=colour] input[value=a]")
		b.click("#next")
		b.holds("garden/answers.txt", "colour: a")
		b.arrive("water")
	})

	b.part("text typed while a step's copy is being filled stays", func(*testing.T) {
		b.find(`.cm-content[aria-label="steps/water/can.txt"]`)
		b.hold("/file?path=can.txt")
		b.click(".prose button.link")
		b.awaitHeld()
		b.append("steps/water/can.txt", "!")
		b.eval("proceed()")
		b.see(".cm-activeLine", "empty")
		b.see(".cm-content", "!")
		b.control(kb.End)
		b.keys(kb.Backspace)
		b.find("#save:disabled")
	})

	b.part("text typed into a shared file goes to the step's copy", func(t *testing.T) {
		b.click(`[data-path="can.txt"]`)
		b.append("can.txt", "full")
		b.click("#own-copy")
		b.see(`.cm-content[aria-label="steps/water/can.txt"]`, "full")
		b.save()
		if own, shared := b.read("garden/steps/water/can.txt"), b.read("garden/can.txt"); own != "empty\nfull" || shared != "empty\n" {
			t.Errorf("the copy holds %q, and the shared file %q", own, shared)
		}
	})

	b.part("folders are made, renamed, deleted and got back", func(*testing.T) {
		b.click("#new-folder")
		b.fill("shed/")
		b.find(`[data-path="shed"]`)
		b.write("garden/shed/spade", "dig")
		b.click("[data-rename=shed]")
		b.fill("can.txt")
		b.see(".toast", "can.txt exists already")
		b.click("[data-rename=shed]")
		b.fill("barn")
		b.click("[data-delete=barn]")
		b.view("delete")
		b.click("dialog [type=submit]")
		b.await("the deletion", func() bool { return b.eval(`!document.querySelector("[data-path=barn]")`) == "true" })
		b.click("[data-tab=versions]")
		b.click("[data-version^='kept/barn'] summary")
		b.click(".restore")
		b.holds("garden/barn/spade", "dig")
		b.see(".cm-content", "dig")
	})

	b.part("a deleted starter file is restored", func(*testing.T) {
		b.click(`[data-path="can.txt"]`)
		b.find(`.cm-content[aria-label="can.txt"]`)
		b.click("#delete")
		b.click("dialog [type=submit]")
		b.click("[data-tab=versions]")
		b.click(`[data-version="starter/can.txt"] summary`)
		// The step changes while the restored file is being opened, and opens its own file.
		b.hold("/file?path=can.txt")
		b.click(`[data-version="starter/can.txt"] .restore`)
		b.holds("garden/can.txt", "empty")
		b.awaitHeld()
		b.click("[data-step=plant]")
		b.arrive("plant")
		b.eval("proceed()")
		b.see(".toast", "Restored can.txt")
		b.find(".cm-content")
	})

	b.part("a click behind a busy terminal is shown, and does not outlive its nodes", func(t *testing.T) {
		b.click("[data-step=plant]")
		b.arrive("plant")
		b.see(terminalRows, "$")
		b.click(".screen")
		b.keys("echo tulip > /tmp/bulb; echo busy-$?; sleep 600\n")
		b.see(terminalRows, "busy-0")
		b.click(".run")
		b.see(".waiting", "planted")
		b.view("waiting")
		b.click("#reset")
		b.see(".toast", "did not run")
		b.prompted("$") // of the new shell: the old one is still busy
		b.click(".screen")
		b.keys("echo fresh-$?; exit\n")
		b.see(terminalRows, "Press Enter")
		if shown := b.text(terminalRows); strings.Contains(shown, "planted-42") {
			t.Errorf("it ran on the new nodes: %s", shown)
		}
	})

	b.part("Reset gives a shell after exit, and one save is one save", func(t *testing.T) {
		b.click("#reset")
		b.prompted("$")
		b.click(".run")
		b.see(terminalRows, "planted-42")
		b.control(kb.Enter)
		b.see(terminalRows, "or none:")
		b.control(kb.Enter)
		b.find("#keep:disabled")
		b.keys("\n")
		b.holds("garden/steps/plant.sh", "planted")
		b.find("#keep:enabled")
		if count := strings.Count(b.text(terminalRows), "$ save"); count > 1 {
			t.Errorf("it was typed %d times", count)
		}
	})

	b.part("unsaved edits outlast the server", func(t *testing.T) {
		b.click(`[data-path="can.txt"]`)
		b.append("can.txt", "half")
		b.holds("garden/.labctl/drafts.json", "half")
		options := b.server.options
		b.stop()
		b.write("garden/can.txt", "changed meanwhile")
		b.eval("BeforeUnloadEvent.prototype.preventDefault = () => {}") // as if the learner said to leave
		b.site = serveWith(t, options)
		b.do(chromedp.Navigate(b.base + "#/garden/plant"))
		b.see(".toast", "back in the editor: can.txt")
		b.see(".conflict .diff", "half")
		b.click("#take-disk")
		b.see(".cm-content", "changed meanwhile")
		b.click("[data-tab=versions]")
		b.see("[data-version^='kept/can']", "can.txt")
	})
}
