package executor

import (
	"cmp"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/modules"
	"labctl/internal/engine/ansible/playbook"
	"labctl/internal/engine/ansible/templar"
	"labctl/internal/engine/ansible/vars"
)

// Preflight refuses, before anything has run, what the engine lacks and the playbook is sure to reach.
// A task under a condition, such as yum on a Debian node, is refused only if it comes to run.
func (r *Runner) Preflight(book *playbook.Playbook) (err error) {
	for _, play := range book.Plays {
		p := &Plan{Play: &vars.Play{Play: play}, runner: r}
		playbook.Walk(slices.Concat(play.Sections[:]...), false, func(task *playbook.Task) {
			if err != nil || len(task.Setters("when")) > 0 {
				return
			}
			if selected, _ := p.Selected(task); selected {
				err = cmp.Or(r.lacking(task), lackingInTemplate(play, task))
			}
		})
	}
	return err
}

func (r *Runner) lacking(task *playbook.Task) error {
	var err error
	if strings.HasPrefix(task.Module, localPrefix) {
		_, err = r.localModule(task.Module, task.At)
	} else if m := modules.Find(task.Module); m != nil {
		err = modules.Refuse(task.At, m, task.Args)
	} else if task.Module != "" && actionNamed(task.Module) == nil {
		err = modules.Unknown(task.At, task.Action, nil)
	}
	if task.LoopWith != "" && cmp.Or(r.Plugins.Find("lookup", task.LoopWith), r.Plugins.InCollection("lookup", task.LoopWith)) == "" {
		err = cmp.Or(err, templar.CheckLookup(task.LoopWith, task.At))
	}
	return diag.At(task.At, cmp.Or(err, templar.Scan(task.Args), templar.Scan(task.Loop)))
}

// lackingInTemplate looks into the file of a template task, if it is certain which that is and how it is read.
func lackingInTemplate(play *playbook.Play, task *playbook.Task) error {
	src, literal := task.Args.Value("src").(string)
	if task.Module != "template" || !literal || task.Loop != nil || task.MoreArgs != nil || len(task.Setters("module_defaults")) > 0 ||
		slices.ContainsFunc(task.Args.Names(), func(option string) bool { return strings.HasSuffix(option, "_string") }) {
		return nil
	}
	path, _ := templar.Find(play.SearchPath(task.Frame), "templates", src)
	return templar.ScanFile(path)
}
