package workspace

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"labctl/internal/base/message"
	"labctl/labs"
)

// outwardLinks has a sentence for each link of a lab's starter that leads out of the learner's files.
// labctl never follows one, but the learner's editor would.
func outwardLinks(lab *labs.Lab, sentence message.Message) (found []message.Message) {
	files, _ := lab.Starter() // whoever writes the starter reports what is wrong with it
	for _, name := range files.Paths() {
		if target := files[name].Link; target != "" && !staysInside(name, target) {
			found = append(found, sentence.With("Lab", lab.Name).With("Name", name).With("Target", target))
		}
	}
	return found
}

func staysInside(name, target string) bool {
	// A .. that comes after a name may come after another link, and then climbs from wherever that leads.
	down := strings.Split(target, "/")
	for len(down) > 0 && (down[0] == ".." || down[0] == ".") {
		down = down[1:]
	}
	return !path.IsAbs(target) && !strings.ContainsAny(target, `\:`) && !slices.Contains(down, "..") &&
		!isReserved(target) && filepath.IsLocal(path.Join(path.Dir(name), target))
}
