package executor

import (
	"slices"

	"labctl/internal/base/message"
	"labctl/internal/base/suggest"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/playbook"
	"labctl/internal/protocol/event"
)

// notify notes the handlers that a changed task asks for.
func (j *job) notify() error {
	if j.result.Outcome != event.Changed {
		return nil
	}
	for _, r := range j.result.turns() {
		for _, name := range r.notify {
			handlers, known := j.handlersFor(name)
			switch {
			case len(handlers) == 0:
				err := diag.Errorf(j.task.PosOf("notify"), "The requested handler '%s' was not found.", name).
					Advise(message.Sentences(message.New("cure.handler-name"), suggest.Worded(name, known)))
				if j.Config.ErrorOnMissingHandler {
					return err
				}
				j.Report.Warn(err)
			case j.task.Handler:
				for _, handler := range handlers {
					j.host.due[handler] = true
				}
			case !slices.Contains(j.host.notified, name):
				j.host.notified = append(j.host.notified, name)
				j.verbose("Notification for handler " + name + " has been saved.")
			}
		}
	}
	return nil
}

// handlersFor gives the handler with a name and those that listen to it, and every name that there is.
// Of two with the same name, the one in the later list wins; within a list, the first.
func (b *batch) handlersFor(wanted string) (found []*playbook.Task, known []string) {
	var named bool
	var listening []string
	for _, list := range slices.Backward(b.plan.Handlers) {
		for _, handler := range list {
			name := b.handlerText(handler, handler.Own("name"))
			known = append(known, name)
			if !named && name != "" && (name == wanted || handler.WithRole(name) == wanted) {
				named, found = true, append(found, handler)
			}
			for _, topic := range playbook.Listed(handler.Own("listen")) {
				topic, _ := jinja.Text(topic)
				known = append(known, topic)
				if topic == wanted && (name == "" || !slices.Contains(listening, name)) {
					listening, found = append(listening, name), append(found, handler)
				}
			}
		}
	}
	return found, known
}

// handlerText templates a handler's name, which no host's variables reach.
func (b *batch) handlerText(handler *playbook.Task, name jinja.Value) string {
	if name == nil {
		return ""
	}
	name, err := b.Loader.Template(name, b.plan.Play.Play, handler.Frame)
	if err != nil {
		b.Report.Warn(diag.From(diag.At(handler.At, err)).WithCure("This handler cannot be notified by name: a handler's name sees no host's variables."))
		return ""
	}
	return jinja.Str(name)
}

// flush runs the handlers that are due on hosts, in the order in which they are defined.
func (b *batch) flush(hosts []*host, at position) error {
	hosts = b.active(hosts)
	for _, h := range hosts {
		for _, name := range h.notified {
			handlers, _ := b.handlersFor(name)
			for _, handler := range handlers {
				if !h.due[handler] {
					text, _ := jinja.Text(handler.Label())
					b.verbose("NOTIFIED HANDLER " + handler.WithRole(text) + " for " + h.Name)
				}
				h.due[handler] = true
			}
		}
		h.notified = nil
	}
	for i, handler := range slices.Concat(b.plan.Handlers...) {
		due := where(b.active(hosts), func(h *host) bool { return h.due[handler] && i >= h.nextHandler })
		if len(due) == 0 {
			continue
		}
		for _, h := range due {
			delete(h.due, handler)
			h.nextHandler = i + 1
		}
		if err := b.task(handler, due, at); err != nil {
			return err
		}
	}
	for _, h := range b.active(hosts) {
		h.nextHandler = 0
	}
	return nil
}
