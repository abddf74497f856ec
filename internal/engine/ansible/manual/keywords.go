package manual

import "labctl/internal/engine/ansible/playbook"

// Keywords returns the keywords that may be written on a play, a role, a block, a task and a handler, by that word.
func Keywords() map[string][]string {
	places := map[string]playbook.Where{
		"play": playbook.OnPlay, "role": playbook.OnRole, "block": playbook.OnBlock,
		"task": playbook.OnTask, "handler": playbook.OnTask | playbook.OnHandler,
	}
	names := map[string][]string{}
	for place, where := range places {
		for _, keyword := range playbook.Keywords {
			if keyword.Where&where != 0 {
				names[place] = append(names[place], keyword.Name)
			}
		}
	}
	return names
}
