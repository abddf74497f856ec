//go:build unix

package playcmd

import (
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"labctl/internal/protocol/event"
	"labctl/internal/protocol/tool"
)

// The first two requests wait for each other, so the run would hang if hosts took turns.
func TestHostsOverlapUpToForks(t *testing.T) {
	for _, strategy := range []string{"linear", "free"} {
		workIn(t, onePlay+"    - ping:\n    - ping:\n  strategy: "+strategy+"\n")
		var meeting sync.WaitGroup
		var arrived, inside, crowded atomic.Int32
		meeting.Add(2)
		lab := &fakeLab{before: func(tool.Account) {
			if inside.Add(1) > 2 {
				crowded.Add(1)
			}
			if arrived.Add(1) <= 2 {
				meeting.Done()
				meeting.Wait()
			}
			inside.Add(-1)
		}}
		if o := run(t.Context(), Playbook, lab, "-i", "web1,web2,web3", "-f", "2", "p.yml"); o.status != 0 || len(o.tasks()) != 6 || crowded.Load() > 0 {
			t.Errorf("%s: crowded %d times\n%+v", strategy, crowded.Load(), o)
		}
	}
}

func TestColour(t *testing.T) {
	workIn(t, onePlay+"    - ping:\n")
	if o := play(t, &fakeLab{}); strings.Contains(o.stdout, "\x1b") {
		t.Errorf("colour in a pipe: %q", o.stdout)
	}
	t.Setenv("ANSIBLE_FORCE_COLOR", "1")
	o := play(t, &fakeLab{})
	for _, want := range []string{"\n\x1b[0;32mok: [web1]\x1b[0m\n", "\n\x1b[0;32mweb1\x1b[0m                       : \x1b[0;32mok=1   \x1b[0m changed=0 "} {
		if !strings.Contains(o.stdout, want) {
			t.Errorf("%q lacks %q", o.stdout, want)
		}
	}
}

func randomTasks(random *rand.Rand, depth int) string {
	var tasks []string
	for range 1 + random.IntN(4) {
		host := fmt.Sprintf("inventory_hostname == 'web%d'", 1+random.IntN(3))
		choices := []string{
			"{ping: , loop: [1, 2]}", "{ping: , changed_when: " + host + ", notify: h}", "{ping: , failed_when: " + host + "}",
			"{fail: , ignore_errors: true}", "{set_fact: {x: 1}, when: " + host + "}", "{meta: flush_handlers}", "{ping: , run_once: true}",
		}
		if depth > 0 && random.IntN(3) == 0 {
			choices = []string{fmt.Sprintf("{block: %s, %s: %s}", randomTasks(random, depth-1), []string{"rescue", "always"}[random.IntN(2)], randomTasks(random, depth-1))}
		}
		tasks = append(tasks, choices[random.IntN(len(choices))])
	}
	return "[" + strings.Join(tasks, ", ") + "]"
}

// Whatever the playbook, forks change nothing that is shown, and the recap is the sum of the task events.
func TestRandomPlaybooksAreDeterministicAndAddUp(t *testing.T) {
	workIn(t, "")
	random := rand.New(rand.NewPCG(3, 4))
	for range 150 {
		text := "- {hosts: all, gather_facts: false, handlers: [{name: h, ping: }], tasks: " + randomTasks(random, 3) + "}\n"
		if err := os.WriteFile("p.yml", []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		one := run(t.Context(), Playbook, &fakeLab{}, "-i", "web1,web2,web3", "-f", "1", "p.yml")
		many := run(t.Context(), Playbook, &fakeLab{}, "-i", "web1,web2,web3", "-f", "3", "p.yml")
		if !reflect.DeepEqual(one, many) || len(one.recaps()) != 1 {
			t.Fatalf("%s\n%s%s\n%s", text, one.stdout, one.stderr, many.stdout)
		}
		for _, line := range one.recaps()[0].Hosts {
			count := map[event.Outcome]int{}
			for _, task := range one.tasks() {
				if task.Host == line.Host && task.Module != "meta" {
					count[task.Outcome]++
				}
			}
			if count[event.OK]+count[event.Changed]+line.Ignored != line.OK || count[event.Skipped] != line.Skipped ||
				count[event.Failed] != line.Failed+line.Rescued+line.Ignored || line.Failed > 0 && one.status != 2 {
				t.Fatalf("%s\nstatus %d, recap %+v, events %v", text, one.status, line, count)
			}
		}
	}
}

func BenchmarkThreeTasksOnTwoHosts(b *testing.B) {
	workIn(b, onePlay+`    - file: {path: "{{ playbook_dir }}/{{ inventory_hostname }}", state: directory}
    - copy: {content: "{{ inventory_hostname }}", dest: "{{ playbook_dir }}/{{ inventory_hostname }}/name"}
    - debug: {msg: "{{ groups.all | join(',') }}"}
`)
	b.ReportAllocs()
	for b.Loop() {
		if o := run(b.Context(), Playbook, nil, "-i", "web1,web2", "-c", "local", "p.yml"); o.status != 0 {
			b.Fatal(o.stdout, o.stderr)
		}
	}
}
