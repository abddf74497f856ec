package render

import "strings"

// Branch is a line of a tree, with the lines under it.
type Branch struct {
	Label string
	Below []Branch
}

// Tree draws branches from a root that is a dot.
func (s Style) Tree(branches []Branch) string { return ".\n" + s.branchText(branches, "") }

func (s Style) branchText(branches []Branch, indent string) (text string) {
	for i, branch := range branches {
		fork, below := "├── ", s.Pick("│   ", "│\u00a0\u00a0 ")
		if i == len(branches)-1 {
			fork, below = "└── ", "    "
		}
		text += indent + fork + strings.TrimSpace(branch.Label) + "\n" + s.branchText(branch.Below, indent+below)
	}
	return text
}
