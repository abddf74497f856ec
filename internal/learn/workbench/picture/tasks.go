package picture

import (
	"slices"

	"labctl/internal/protocol/event"
)

const (
	mostRuns     = 3
	mostOutcomes = 2000 // of one run
)

// Grid is tasks by hosts, for a step's playbook runs and the run of the same playbook before them.
type Grid struct {
	Runs []GridRun `json:"runs"`
	Rows []*Row    `json:"rows"`
}

// GridRun heads the columns of one run.
type GridRun struct {
	Step    string            `json:"step"`
	Command string            `json:"command"`
	Again   bool              `json:"again,omitempty"` // a check's rerun of the step
	Hosts   []event.HostRecap `json:"hosts"`
}

// Row is one task.
type Row struct {
	Name    string            `json:"name"`
	Handler bool              `json:"handler,omitempty"`
	At      event.Position    `json:"at"`
	Cells   []map[string]Cell `json:"cells"` // by run, then by host
}

// Cell is how a task ended on a host.
type Cell struct {
	Outcome event.Outcome `json:"outcome"`
	Masked  bool          `json:"masked,omitempty"` // the module reported a change, which changed_when hid
	Message string        `json:"message,omitempty"`
}

type playbook struct {
	GridRun
	tasks []*event.Task
}

func playbooksOf(step string, seen *event.Transcript, again bool) []playbook {
	var all []playbook
	for _, run := range seen.Runs {
		if recap, tasks := run.Recap(), run.Tasks(); recap != nil && len(tasks) > 0 {
			all = append(all, playbook{GridRun{step, commandOf(run), again, recap.Hosts}, tasks[:min(len(tasks), mostOutcomes)]})
		}
	}
	return all
}

func (r *Recorder) grid(step string, seen, again *event.Transcript) *Grid {
	own := playbooksOf(step, seen, false)
	if again != nil {
		own = append(own, playbooksOf(step, again, true)...)
	}
	if len(own) == 0 {
		return nil
	}
	shown := last(own, mostRuns)
	if before, ran := r.playbooks[own[0].tasks[0].Play]; ran && len(own) == 1 {
		shown = []playbook{before, own[0]}
	}
	for _, run := range own {
		r.playbooks[run.tasks[0].Play] = run
	}
	return gridOf(shown)
}

func gridOf(runs []playbook) *Grid {
	// Tasks may share a name, so a row is a name's nth appearance on a host.
	type key struct {
		play, role, name, host string
		nth                    int
	}
	grid, rows := &Grid{}, map[key]*Row{}
	for column, run := range runs {
		grid.Runs = append(grid.Runs, run.GridRun)
		counts, next := map[key]int{}, 0
		for _, task := range run.tasks {
			onHost := key{play: task.Play, role: task.Role, name: task.Name, host: task.Host}
			counts[onHost]++
			id := key{play: task.Play, role: task.Role, name: task.Name, nth: counts[onHost]}
			row := rows[id]
			if row == nil {
				row = &Row{Name: brief(task.Name), Handler: task.Handler, Cells: make([]map[string]Cell, len(runs))}
				rows[id], grid.Rows = row, slices.Insert(grid.Rows, next, row)
			}
			next = max(next, slices.Index(grid.Rows, row)+1)
			row.At = placeOf(task.At)
			if row.Cells[column] == nil {
				row.Cells[column] = map[string]Cell{}
			}
			masked := task.ModuleChanged && task.Outcome == event.OK
			row.Cells[column][task.Host] = Cell{task.Outcome, masked, brief(task.Message)}
		}
	}
	return grid
}
