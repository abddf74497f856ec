package workbench

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"labctl/internal/base/message"
	"labctl/internal/lab/answers"
	"labctl/internal/testing/need"
	"labctl/internal/testing/nodetest"
	"labctl/labs"
	"labctl/runner"
)

// openLab opens a built-in lab from the catalogue, and returns a function that gives a step's answers.
func openLab(t *testing.T, name, lang, runtime string) (b *browser, lab *labs.Lab, answerAll func(step *labs.Step)) {
	t.Helper()
	need.Thorough(t)
	nodetest.Need(t, runtime)
	lab, err := labs.Find(name, labs.Options{Lang: lang})
	if err != nil {
		t.Fatal(err)
	}
	nodetest.NeedImages(t, runtime, lab)
	solution, err := lab.Solution()
	if err != nil {
		t.Fatal(err)
	}
	b = browseSite(serveWith(t, Options{Dir: t.TempDir(), Lang: lang, Nodes: runner.Options{Runtime: runtime}}))
	b.find(".card")
	b.view("catalogue-" + lang)
	b.click(fmt.Sprintf("[data-lab=%s] > button", name))
	b.see(".guide h1", lab.Title)
	b.view("introduction-" + lang)
	b.click("#next")
	key := answers.Parse(solution[answers.FileName].Data)
	return b, lab, func(step *labs.Step) {
		for _, question := range step.Questions() {
			b.answer(question.ID, key[question.ID].Text)
		}
	}
}

func TestDestroyOrderInJapanese(t *testing.T) {
	t.Parallel()
	b, lab, answerAll := openLab(t, "destroy-order", "ja", "sandbox")
	english := regexp.MustCompile(`[A-Z][a-z]+( [a-z]+){3}`)
	solution, _ := lab.Solution()
	for i := range lab.Steps {
		step := &lab.Steps[i]
		b.arrive(step.ID)
		b.click("#checks")
		if found := english.FindString(b.text(".checks")); found != "" {
			t.Errorf("the checks of %s say %q", step.ID, found)
		}
		b.view("checks-" + step.ID)
		b.click("#checks")
		answerAll(step)
		if i == 0 {
			b.write("destroy-order/main.tf", "resource \"local_file\" \"a\" {\n  filename = \"a\n}\n")
			b.click(".run")
			b.click("[data-tab=pictures]")
			b.see(".failure", "tofu init")
			b.view("failed-run")
			b.write("destroy-order/main.tf", string(solution["main.tf"].Data))
		}
		b.click(".commands :is(.all, .command:only-child .run)")
		b.find(".terminals:not(:has(.waiting))")
		b.click("[data-tab=pictures]")
		b.click(".switch [data-tab=graph]")
		switch step.ID {
		case "destroy":
			b.see("[data-picture=graph][data-source=terminal]", "削除順（ステップ 3）")
			b.view("destroy-graph")
		case "forget":
			b.see("[data-picture=graph]", "何も作成・削除されていません")
			b.view("forget-graph")
		}
		if step.Script == "" { // it has no commands to keep, and passes by its answers
			b.find(fmt.Sprintf(".stop.passed[data-step=%s]", step.ID))
			b.click("#next")
			continue
		}
		b.click("#keep")
		b.prompted("入力:")
		b.view("save-" + step.ID)
		b.enterAt("入力:")
	}
	b.see(".guide h1", "満点")
	b.view("summary")
}

func TestALabOnDocker(t *testing.T) {
	t.Parallel()
	b, lab, answerAll := openLab(t, "idempotence", "en", "docker")
	first, second := &lab.Steps[0], &lab.Steps[1]
	b.arrive(first.ID)
	answerAll(first)
	b.click(".commands .all")
	b.keepCommands(second.ID)
	b.find(fmt.Sprintf(".stop.passed[data-step=%s]", first.ID))

	b.solve("idempotence")
	b.click(".graded .run")
	b.click("[data-tab=pictures]")
	b.see("[data-picture=tasks][data-source=terminal]", "192.168.1.22")
	b.view("tasks")
}

func TestAServersTerminalOutlastsALockOutAndAReboot(t *testing.T) {
	t.Parallel()
	b, lab, answerAll := openLab(t, "first-playbook", "en", "sandbox")
	b.arrive("inventory")
	b.append("inventory.ini", "[web]\nweb1")
	b.save()
	answerAll(&lab.Steps[0])
	b.find(".checks.passed")

	b.click(".terminals [data-tab=web1]")
	b.see(terminalRows, "@web1")
	b.click(".screen")
	b.keys("sudo systemctl stop ssh; echo stopped-$?\n")
	b.see(terminalRows, "stopped-0")
	b.click(".graded .run")
	b.see(terminalRows, "UNREACHABLE")

	b.click(".terminals [data-tab=web1]")
	b.see(terminalRows, "stopped-0")
	b.click(".screen")
	b.keys("sudo reboot; sleep 60\n")
	pressEnter := message.New("workbench.press-enter").String()
	b.prompted(pressEnter)
	// A shell that is opened while the server is still going down ends again, with what was typed into it.
	b.await("sshd, from a shell on the server once it is up", func() bool {
		switch {
		case strings.Contains(b.text(terminalRows), "ssh-active"):
			return true
		case b.endsWith("#") || b.endsWith("$"):
			b.keys("until systemctl -q is-active ssh; do sleep 0.1; done; echo ssh-$(systemctl is-active ssh)\n")
		case b.endsWith(pressEnter):
			b.keys("\n")
		}
		return false
	})
	b.view("server")
}
