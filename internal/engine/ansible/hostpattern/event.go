package hostpattern

import (
	"slices"

	"labctl/internal/protocol/event"
)

// InEvent gives the hosts that a pattern selects from an inventory that a run reported.
func InEvent(inventory *event.Inventory, pattern string) ([]string, error) {
	r := &reported{hosts: inventory.Hosts, groups: map[string]event.Group{}}
	for _, group := range inventory.Groups {
		r.groups[group.Name] = group
		r.groupNames = append(r.groupNames, group.Name)
	}
	if i := slices.IndexFunc(r.hosts, IsLocalhost); i >= 0 {
		r.localhost = r.hosts[i]
	}
	return New(r).Select(Split(pattern))
}

type reported struct {
	hosts, groupNames []string
	groups            map[string]event.Group
	localhost         string
}

func (r *reported) HasHost(name string) bool { return slices.Contains(r.hosts, name) }
func (r *reported) HostNames() []string      { return r.hosts }
func (r *reported) GroupNames() []string     { return r.groupNames }
func (r *reported) Unmatched(string) error   { return nil }

func (r *reported) Localhost(name string) string {
	if r.localhost == "" {
		r.localhost = name
	}
	return r.localhost
}

func (r *reported) Members(group string) (hosts []string) {
	seen := map[string]bool{group: true}
	for queue := []string{group}; len(queue) > 0; queue = queue[1:] {
		hosts = append(hosts, r.groups[queue[0]].Hosts...)
		for _, child := range r.groups[queue[0]].Children {
			if !seen[child] {
				seen[child] = true
				queue = append(queue, child)
			}
		}
	}
	if group == All { // the implicit localhost is not in all, whatever group it has joined
		hosts = Keep(hosts, r.hosts, true)
	}
	return Unique(hosts)
}
