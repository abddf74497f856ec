package playcmd

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/executor"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/playbook"
)

// list answers --syntax-check and the --list options.
func (c *playbookCommand) list(runner *executor.Runner, book *playbook.Playbook) error {
	var out strings.Builder
	fmt.Fprintf(&out, "\nplaybook: %s\n", book.Path)
	for i, play := range book.Plays {
		plan, err := runner.Plan(play, c.ListHosts)
		if err != nil {
			return err
		}
		if c.syntaxCheck {
			continue
		}
		tags, err := plan.Tags(play.Frame)
		if err != nil {
			return err
		}
		fmt.Fprintf(&out, "\n  play #%d (%s): %s\tTAGS: [%s]\n", i+1, strings.Join(plan.Patterns, ","), plan.Name, strings.Join(tags, ","))
		if c.ListHosts {
			fmt.Fprintf(&out, "    pattern: %s\n    hosts (%d):\n", jinja.Repr(jinja.ListOf(plan.Patterns)), len(plan.Matched))
			for _, host := range plan.Matched {
				fmt.Fprintf(&out, "      %s\n", host.Name)
			}
		}
		if err := c.listWork(&out, plan, tags); err != nil {
			return err
		}
	}
	_, err := io.WriteString(c.call.Stdout, out.String())
	return err
}

func (c *playbookCommand) listWork(out io.Writer, plan *executor.Plan, playTags []string) (failure error) {
	if c.listTasks {
		fmt.Fprintln(out, "    tasks:")
	}
	all := slices.Clone(playTags)
	playbook.Walk(slices.Concat(plan.Sections[:]...), false, func(task *playbook.Task) {
		selected, err := plan.Selected(task)
		failure = cmp.Or(failure, err)
		if !selected {
			return
		}
		tags, _ := plan.Tags(task.Frame) // Selected has read them
		all = append(all, tags...)
		name := task.Action
		if own := task.Own("name"); jinja.Truthy(own) {
			name = task.WithRole(jinja.Str(own))
		}
		if c.listTasks {
			fmt.Fprintf(out, "      %s\tTAGS: [%s]\n", name, strings.Join(tags, ", "))
		}
	})
	if c.listTags {
		slices.Sort(all)
		fmt.Fprintf(out, "      TASK TAGS: [%s]\n", strings.Join(slices.Compact(all), ", "))
	}
	return failure
}
