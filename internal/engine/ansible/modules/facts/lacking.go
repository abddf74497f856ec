package facts

import "labctl/internal/engine/ansible/jinja"

// MarkLacking tells a host's ansible_facts which keys a real server would have and this node cannot give.
// A template that reads one is then refused, so that the learner is not blamed for an undefined variable.
func MarkLacking(facts *jinja.Dict) {
	var lacking []string
	if facts.Has("userspace_bits") { // the subset platform was gathered
		lacking = append(lacking, "python", "python_version", "discovered_interpreter_python")
	}
	if facts.Has("device_links") { // the subset hardware
		lacking = append(lacking, "lvm")
	}
	facts.SetLacking(lacking)
	for _, value := range facts.All() {
		if link, ok := value.(*jinja.Dict); ok && link.Has("promisc") {
			link.SetLacking([]string{"features", "hw_timestamp_filters", "phc_index", "timestamping"}) // from ethtool
		}
	}
}
