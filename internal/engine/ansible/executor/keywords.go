package executor

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/playbook"
	"labctl/internal/engine/ansible/templar"
	"labctl/internal/protocol/event"
)

// keywords reads the templated keywords of a frame. It keeps the first error, after which it gives defaults.
type keywords struct {
	frame   *playbook.Frame
	templar templar.Templar
	err     error
}

// A task has these only if they are written on it, and not on an import around it.
var notInherited = []string{"name", "async", "poll", "delay", "retries"}

func (k *keywords) fail(name string, at event.Position, err error) {
	if k.err == nil {
		k.err = diag.At(at, fmt.Errorf("Error processing keyword '%s': %w", name, err))
	}
}

// find gives the nearest setting that is not null or omit.
func (k *keywords) find(name string) (jinja.Value, event.Position) {
	for f := k.frame; f != nil; f = f.Parent {
		if raw := f.Own(name); raw != nil && f.Kind != playbook.OfInclude {
			v, err := k.templar.Template(raw)
			if err != nil {
				k.fail(name, f.PosOf(name), err)
				break
			}
			if _, omitted := v.(jinja.OmitType); !omitted {
				return v, f.PosOf(name)
			}
		}
		if f == k.frame && slices.Contains(notInherited, name) {
			break
		}
	}
	return nil, k.frame.At
}

func (k *keywords) value(name string) jinja.Value {
	v, _ := k.find(name)
	return v
}

func (k *keywords) text(name, otherwise string) string {
	if v := k.value(name); v != nil {
		return jinja.Str(v)
	}
	return otherwise
}

func (k *keywords) boolean(name string, otherwise bool) bool {
	v, at := k.find(name)
	truth, ok := jinja.Boolean(v)
	if ok {
		return truth
	} else if v != nil {
		k.fail(name, at, diag.Errorf(at, "The value %s could not be converted to 'bool'.", jinja.Repr(v)).WithCure("Write true or false."))
	}
	return otherwise
}

// unchecked is boolean for a keyword that is needed before its task runs. A bad value fails the task later.
func (k *keywords) unchecked(name string, otherwise bool) bool {
	v := k.value(name)
	if truth, ok := jinja.Boolean(v); ok {
		return truth
	}
	return jinja.Truthy(v) || v == nil && otherwise
}

func (k *keywords) number(name string, otherwise float64) float64 {
	v, at := k.find(name)
	n, ok := toNumber(v)
	if ok {
		return n
	} else if v != nil {
		k.fail(name, at, fmt.Errorf("The value %s could not be converted to a number.", jinja.Repr(v)))
	}
	return otherwise
}

func (k *keywords) integer(name string, otherwise int) int {
	n := k.number(name, float64(otherwise))
	if n != math.Trunc(n) {
		k.fail(name, k.frame.PosOf(name), fmt.Errorf("The value %v could not be converted to 'int'.", n))
	}
	return int(n)
}

// toNumber reads a number or its text, within what a count or a number of seconds can be.
func toNumber(v jinja.Value) (float64, bool) {
	n, ok := jinja.Number(v)
	if text, isText := v.(string); isText {
		var err error
		n, err = strconv.ParseFloat(strings.TrimSuffix(strings.TrimSpace(text), "%"), 64)
		ok = err == nil
	}
	return max(min(n, math.MaxInt32), math.MinInt32), ok && !math.IsNaN(n)
}

// environment merges the environment keyword of every frame, outermost first.
func (k *keywords) environment(report *diag.Reporter) map[string]string {
	var env map[string]string
	for _, f := range k.frame.Setters("environment") {
		at := f.PosOf("environment")
		for _, raw := range playbook.Listed(f.Own("environment")) {
			items := []jinja.Value{raw}
			if d, isDict := raw.(*jinja.Dict); isDict { // each variable by itself
				items = nil
				for name, value := range d.All() {
					items = append(items, jinja.DictOf(name, value))
				}
			}
			for _, item := range items {
				v, err := k.templar.Template(item)
				if templar.IsUndefined(err) && strings.Contains(err.Error(), "ansible_env") {
					continue // Ansible leaves out what needs this fact before it is gathered
				} else if err != nil {
					k.fail("environment", at, err)
					continue
				}
				env = addEnvironment(env, v, at, report)
			}
		}
	}
	return env
}

func addEnvironment(env map[string]string, v jinja.Value, at event.Position, report *diag.Reporter) map[string]string {
	for _, item := range playbook.Listed(v) {
		d, ok := item.(*jinja.Dict)
		if _, omitted := item.(jinja.OmitType); !ok && !omitted {
			report.Warn(diag.Errorf(at, "environment must be a dictionary, so this sets nothing."))
		}
		for name, value := range d.All() {
			if env == nil {
				env = map[string]string{}
			}
			env[jinja.Str(name)] = jinja.Str(value)
		}
	}
	return env
}

// firstFalse judges the conditions that a keyword lists on one frame, and returns the first that does not hold.
func firstFalse(t templar.Templar, f *playbook.Frame, name string) (condition jinja.Value, found bool, err error) {
	raw := f.Own(name)
	for i, item := range playbook.Listed(raw) {
		at := f.PosOf(name)
		if list, ok := raw.(*jinja.List); ok && list.Pos(i).Line > 0 {
			at = list.Pos(i)
		}
		holds, err := t.Condition(item, at)
		if err != nil {
			return nil, false, diag.At(at, err)
		}
		if text, isText := jinja.Text(item); isText {
			item = text
		}
		if !holds {
			return item, true, nil
		}
	}
	return nil, false, nil
}

// unmetWhen returns the first condition, of the task or around it, that does not hold.
func unmetWhen(t templar.Templar, task *playbook.Task) (condition jinja.Value, found bool, err error) {
	for _, f := range task.Setters("when") {
		condition, found, err = firstFalse(t, f, "when")
		if found || err != nil {
			break
		}
	}
	return condition, found, err
}
