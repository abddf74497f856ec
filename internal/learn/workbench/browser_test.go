package workbench

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"labctl/internal/lab/answers"
	"labctl/internal/testing/need"
	"labctl/labs"
)

const terminalRows = ".xterm-rows"

// prompted waits until the terminal's last words are a prompt.
func (b *browser) prompted(prompt string) {
	b.Helper()
	b.await("the prompt "+prompt, func() bool { return b.endsWith(prompt) })
}

func (b *browser) endsWith(prompt string) bool {
	return strings.HasSuffix(strings.TrimSpace(b.text(terminalRows)), prompt)
}

// keepCommands makes what was typed the step's script. The step passes, so the guide moves on.
func (b *browser) keepCommands(next string) {
	b.Helper()
	b.click("#keep")
	b.enterAt("or none:")
	b.arrive(next)
}

// enterAt presses Enter at a question, and waits for the screen to move on: the next one may be worded the same.
func (b *browser) enterAt(question string) {
	b.Helper()
	b.prompted(question)
	b.keys("\n")
	b.await("the answer to "+question, func() bool { return !b.endsWith(question) })
}

func (b *browser) arrive(step string) {
	b.Helper()
	b.find(fmt.Sprintf(".stop[aria-current=step][data-step=%q]", step))
	b.find(fmt.Sprintf(".where[data-at=%q]", step))
}

func TestStateDriftFromStartToFullMarks(t *testing.T) {
	t.Parallel()
	need.Thorough(t)
	lab, err := labs.Find("state-drift", labs.Options{})
	if err != nil {
		t.Fatal(err)
	}
	solution, err := lab.Solution()
	if err != nil {
		t.Fatal(err)
	}
	b, key := browse(t), answers.Parse(solution[answers.FileName].Data)
	answerAll := func(step string) {
		t.Helper()
		for _, question := range lab.Step(step).Questions() {
			b.answer(question.ID, key[question.ID].Text)
		}
	}
	b.click("[data-lab=state-drift] button")
	b.see(".guide h1", lab.Title)
	b.click("#next")

	// Typed at the terminal, with the answer read off the screen.
	b.arrive("baseline")
	b.see(terminalRows, "$")
	b.click(".screen")
	b.keys("tofu init\n")
	b.see(terminalRows, "successfully initialized")
	b.keys("tofu apply -auto-approve\n")
	b.see(terminalRows, "Apply complete!")
	b.keys("sha1sum app.conf\n")
	b.see(terminalRows, "  app.conf")
	b.answer("id", regexp.MustCompile(`([0-9a-f]{8})[0-9a-f]{32}  app.conf`).FindStringSubmatch(b.text(terminalRows))[1])
	b.keepCommands("hand-edit")

	// The hand edit is made in the editor, and seen from the terminal.
	answerAll("hand-edit")
	b.click(`[data-path="steps/hand-edit/app.conf"]`)
	b.append("steps/hand-edit/app.conf", "fix=urgent")
	b.save()
	b.click(`.run[aria-label$="cat app.conf"]`)
	b.see(terminalRows, "fix=urgent")
	b.click("[data-tab=pictures]")
	b.see("[data-picture=state][data-source=terminal]", "drifted")
	b.view("drift")
	b.click("[data-tab=editor]")
	b.click(`.run[aria-label$="tofu plan -refresh-only"]`)
	b.keepCommands("two-plans")
	b.click("[data-step=hand-edit]")
	b.arrive("hand-edit")
	b.click("[data-tab=pictures]")
	b.see("[data-picture=state]", "drifted")
	b.see("[data-picture=state]", "fix=urgent")
	b.click("[data-tab=editor]")
	b.click("#next")

	// The guide's commands, at a click.
	for _, steps := range [][2]string{{"two-plans", "accept"}, {"accept", "overwrite"}, {"overwrite", "stray"}, {"stray", "import"}} {
		b.arrive(steps[0])
		answerAll(steps[0])
		b.click(".commands .all")
		b.keepCommands(steps[1])
	}

	// Written in the editor alone. A mistake's message leads to its line.
	answerAll("import")
	b.click(`[data-path="steps/import.sh"]`)
	b.append("steps/import.sh", "tofu apply -auto-approve")
	b.save()
	b.click(`[data-path="steps/import/port.tf"]`)
	b.append("steps/import/port.tf", "import {\nto = random_integer.port\nid = \"8443,8000,8999\"\n")
	b.save()
	b.see(".check .place", "steps/import/port.tf:")
	b.click(`[data-path="main.tf"]`)
	b.find(`.cm-content[aria-label="main.tf"]`)
	b.click(".check .place")
	b.see(".cm-focused .cm-activeLine", "import {")
	b.append("steps/import/port.tf", "}\n")
	b.save()
	b.find(".checks.passed")
	b.click("#next")

	b.arrive("settled")
	answerAll("settled")
	b.see("#score", fmt.Sprintf("%d / %[1]d", lab.MaxScore()))
	b.click("#next")
	b.see(".guide h1", "Full marks")
}

func TestThePage(t *testing.T) {
	t.Parallel()
	b := browse(t)
	b.write("garden/can.txt", "\ufeffempty\r\n")
	b.click("[data-lab=garden] button")
	b.click("#next")
	b.arrive("plant")
	part := b.part

	part("guides and output stay text", func(t *testing.T) {
		const markup = "<img src=x onerror=window.hacked=1>"
		b.see(".guide", "<script>window.hacked = 1</script>")
		b.see(".top .title", "<img src=x")
		b.write("garden/steps/plant.sh", "echo '"+markup+"' | tee bed.txt")
		b.see(".check .message", markup)
		b.click("[data-tab=output]")
		b.see(".output", markup)
		b.click("[data-tab=editor]")
		if got := b.eval(`[window.hacked, document.querySelectorAll("main img, main script, .title img, .prose a").length]`); got != ",0" {
			t.Errorf("got %s", got)
		}
	})

	part("a reload keeps the terminal", func(*testing.T) {
		b.click(".run")
		b.see(terminalRows, "planted-42")
		b.keys("seed=rose; echo set-$seed\n")
		b.see(terminalRows, "set-rose")
		b.do(chromedp.Reload())
		b.see(terminalRows, "planted-42")
		b.click(".screen")
		b.keys("echo still-$seed\n")
		b.see(terminalRows, "still-rose")
	})

	part("edit in the terminal opens the editor", func(*testing.T) {
		b.keys("edit note.txt; cat note.txt\n")
		b.append("note.txt", "from-the-page")
		b.click("#edited")
		b.see(terminalRows, "from-the-page")
	})

	part("an edit made in two places is put to the learner", func(t *testing.T) {
		b.click(`[data-path="steps/plant.sh"]`)
		b.write("garden/steps/plant.sh", "# followed")
		b.see(".cm-content", "# followed")
		b.append("steps/plant.sh", " mine")
		b.write("garden/steps/plant.sh", "# theirs")
		b.see(".conflict", "changed on disk")
		b.click("#save")
		b.see(".cm-content", "# followed mine")
		if got := b.read("garden/steps/plant.sh"); got != "# theirs" {
			t.Errorf("the file holds %q", got)
		}
		b.see(".conflict .removed", "# theirs")
		b.view("conflict")
		b.click("#keep-mine")
		b.await("the save", func() bool { return b.read("garden/steps/plant.sh") == "# followed mine" })
		b.click("[data-tab=versions]")
		b.click("[data-version^=kept] summary")
		b.see("[data-version^=kept] .added", "# theirs")
		b.view("versions")
		b.click("[data-version^=kept] .restore")
		b.see(".cm-content", "# theirs")
	})

	part("hints and the solution come on request", func(t *testing.T) {
		b.doubleClick("#hint")
		b.see(".hint", "first nudge")
		b.see("#hint .badge", "1")
		b.click("#solution")
		b.click("dialog [type=submit]")
		b.see(".reading", "echo tulip > bed.txt")
		b.view("solution")
	})

	part("a step's copy of a file keeps its BOM and line ends", func(t *testing.T) {
		b.click("#next")
		b.append("steps/water/can.txt", "full\n")
		b.save()
		b.find(".checks.passed")
		if got := b.read("garden/steps/water/can.txt"); got != "\ufeffempty\r\nfull\r\n" || b.read("garden/can.txt") != "\ufeffempty\r\n" {
			t.Errorf("the copy holds %q", got)
		}
	})

	part("F6 goes round the panes", func(*testing.T) {
		for _, pane := range []string{".terminals", ".guide", ".desk"} {
			b.keys(kb.F6)
			b.find(pane + ":focus-within")
		}
	})

	part("Japanese", func(*testing.T) {
		b.do(chromedp.Focus(chromedp.CSS("#language")))
		b.keys(kb.ArrowDown)
		b.see(".guide", "を満たします")
		b.see("#solution", "解答")
	})
}
