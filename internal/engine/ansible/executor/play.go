package executor

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"labctl/internal/base/suggest"
	"labctl/internal/engine/ansible/callback"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/inventory"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/playbook"
	"labctl/internal/engine/ansible/plugin"
	"labctl/internal/engine/ansible/templar"
	"labctl/internal/engine/ansible/vars"
	"labctl/internal/protocol/event"
)

// errNoHostsLeft ends a playbook early, but with its recap.
var errNoHostsLeft = errors.New("no hosts left")

// Plan is a play with its own keywords worked out.
type Plan struct {
	*vars.Play
	Patterns []string
	Matched  []*inventory.Host // in the play's order

	runner   *Runner
	keywords keywords
	names    map[*playbook.Task]jinja.Value // templated
}

// Plan works out a play's name and patterns for a listing, and its hosts if asked to.
func (r *Runner) Plan(play *playbook.Play, withHosts bool) (*Plan, error) {
	return r.plan(&vars.Play{Play: play}, withHosts)
}

func (r *Runner) plan(play *vars.Play, withHosts bool) (*Plan, error) {
	t, err := r.hostless(play, play.Frame)
	if err != nil {
		return nil, err
	}
	p := &Plan{Play: play, runner: r, keywords: keywords{frame: play.Frame, templar: t}, names: map[*playbook.Task]jinja.Value{}}
	k := &p.keywords
	hosts := k.value("hosts")
	p.Patterns, p.Name = playbook.Texts(hosts), jinja.Str(hosts)
	if list, ok := play.Own("hosts").(*jinja.List); ok {
		p.Name = strings.Join(playbook.Texts(list), ",") // as written
	}
	p.Name = cmp.Or(k.text("name", ""), p.Name)
	for _, name := range []string{"gather_facts", "force_handlers"} {
		k.boolean(name, false) // a bad one shows before the banner
	}
	if withHosts {
		k.integer("gather_timeout", 0)
		k.number("max_fail_percentage", 0)
		k.value("gather_subset")
	}
	order := k.text("order", "inventory")
	if k.err != nil {
		return nil, playError(k.err)
	} else if !withHosts {
		return p, nil
	}
	if p.Matched, err = r.Inventory.Match(p.Patterns...); err != nil {
		return nil, diag.At(play.PosOf("hosts"), err)
	}
	p.Matched, p.Hosts = slices.Clone(p.Matched), inventory.Names(p.Matched)
	if strings.HasSuffix(order, "sorted") {
		slices.SortFunc(p.Matched, func(a, b *inventory.Host) int { return strings.Compare(a.Name, b.Name) })
	}
	switch order {
	case "inventory", "sorted":
	case "reverse_inventory", "reverse_sorted":
		slices.Reverse(p.Matched)
	case "shuffle":
		rand.Shuffle(len(p.Matched), func(i, j int) { p.Matched[i], p.Matched[j] = p.Matched[j], p.Matched[i] })
	default:
		return nil, diag.Errorf(play.PosOf("order"), "Invalid 'order' specified for inventory hosts: %s.", order).
			WithCure("Choose inventory, reverse_inventory, sorted, reverse_sorted or shuffle.").WithExit(diag.ExitOptions)
	}
	return p, nil
}

func playError(err error) error {
	failure := diag.From(err)
	if templar.IsUndefined(err) {
		failure = failure.WithCure("A play's own keywords see its vars and -e, but no inventory variables or facts.")
	}
	if failure.Kind == diag.Mistake {
		failure.Exit = diag.ExitParse
	}
	return failure
}

func (r *Runner) play(loaded *playbook.Play) error {
	play := &vars.Play{Play: loaded, Removed: map[string]bool{}}
	if err := r.prompt(play); err != nil {
		return err
	}
	p, err := r.plan(play, true)
	if err != nil {
		return err
	}
	sizes, err := p.batchSizes()
	if err != nil {
		return err
	}
	title := "PLAY [" + strings.TrimSpace(p.Name) + "]"
	if r.Config.CheckModeMarkers && p.keywords.boolean("check_mode", r.Check) {
		title += checkModeMarker
	}
	heading := callback.Heading{Title: title, Name: p.Name, At: p.At}
	if len(p.Matched) == 0 {
		r.Callback.Play(heading)
		r.Callback.Note(callback.Skip, "skipping: no hosts matched")
		r.unmatched = append(r.unmatched, event.Problem{Message: strings.Join(p.Patterns, ","), At: diag.InEvent(p.PosOf("hosts"))})
	}
	for name := range r.failed {
		p.Removed[name] = true
	}
	for name := range r.unreachable {
		p.Removed[name] = true
	}
	for i, rest := 0, p.Matched; len(rest) > 0; i++ {
		hosts := rest[:min(len(rest), sizes[min(i, len(sizes)-1)])]
		rest = rest[len(hosts):]
		r.Callback.Play(heading)
		lostBefore := len(r.failed) + len(r.unreachable)
		b, err := newBatch(p, hosts)
		if err == nil {
			err = b.run()
		}
		switch {
		case err != nil:
			return err
		case b.aborted || len(r.failed)+len(r.unreachable)-lostBefore == len(hosts):
			return errNoHostsLeft
		case b.endsPlay:
			return nil
		}
	}
	return nil
}

// batchSizes reads serial. The last size repeats.
func (p *Plan) batchSizes() ([]int, error) {
	given := playbook.Listed(p.keywords.value("serial"))
	if p.keywords.err != nil {
		return nil, playError(p.keywords.err)
	}
	sizes := []int{len(p.Matched)}
	for i, item := range given {
		text, percent := strings.CutSuffix(jinja.Str(item), "%")
		n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil || !(n < 1e9) {
			return nil, diag.Parsef(p.PosOf("serial"), "serial must be a number, a percentage or a list of them, but it has %s.", jinja.Repr(item))
		}
		size := int(n)
		if percent {
			size = max(1, int(n/100*float64(len(p.Matched))))
		} else if size <= 0 {
			size = len(p.Matched)
		}
		sizes = append(sizes[:i], size)
	}
	return sizes, nil
}

// strategy gives the short name of the play's strategy.
func (p *Plan) strategy() (string, error) {
	switch name := plugin.Short(p.keywords.text("strategy", p.runner.Config.Strategy)); {
	case slices.Contains([]string{"linear", "debug", "free", "host_pinned"}, name):
		return name, nil
	case strings.Contains(name, "mitogen") || p.runner.Plugins.Find("strategy", name) != "":
		return "", diag.Unsupportedf(p.PosOf("strategy"), "The strategy %q", name)
	default:
		return "", diag.Errorf(p.PosOf("strategy"), "Invalid play strategy specified: %s.", name).
			WithCure("Choose linear or free.%s", suggest.Hint(name, []string{"linear", "free", "host_pinned"}))
	}
}

// gathering makes the task that gathers facts, or nil if the play has none.
func (p *Plan) gathering() (playbook.Step, error) {
	if !p.keywords.boolean("gather_facts", p.runner.Config.Gathering != "explicit") {
		return nil, nil
	}
	args := jinja.NewDict()
	for _, option := range []string{"gather_subset", "gather_timeout", "fact_path"} {
		if entry, ok := p.Keywords.Entry(option); ok && entry.Value != nil {
			args.SetEntry(entry)
		} else if setting := "DEFAULT_" + strings.ToUpper(option); p.runner.Config.IsSet(setting) {
			value, _ := p.runner.vars.Env.Config(setting)
			args.Set(option, value)
		}
	}
	task := jinja.DictOf("name", "Gathering Facts", "gather_facts", args)
	task.Pos = p.At
	if len(p.Setters("tags")) == 0 {
		task.Set("tags", "always")
	}
	return p.runner.Loader.Task(p.Play.Play, task)
}
