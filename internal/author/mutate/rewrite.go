package mutate

import (
	"regexp"
	"slices"
	"strings"

	"labctl/internal/base/plaintext"
	"labctl/labs"
)

// Rewrites lists changes to a lab's solution that keep its meaning, so each must still get full marks.
// A rewrite covers a whole file, and has no Line.
func Rewrites(lab *labs.Lab) ([]Mutant, error) {
	starter, solution, err := starterAndSolution(lab)
	if err != nil {
		return nil, err
	}
	guide, _ := lab.Guide() // lint reports a missing one
	var rewrites []Mutant
	for name, text := range changedTexts(starter, solution) {
		var found []Mutant
		switch kindOf(lab, name, text) {
		case yamlText:
			found = rewriteYAML(name, text, fixedNames(lab, guide, starter, solution, name))
		case hclFile:
			found = []Mutant{{What: "write the blocks in reverse order", After: reverseBlocks(text)}}
		case scriptFile:
			found = []Mutant{{What: "spell the options in another way", After: respellOptions(text)}}
		}
		for _, rewrite := range found {
			rewrite.File, rewrite.Before = name, text
			if rewrite.After != text {
				rewrites = append(rewrites, rewrite)
			}
		}
	}
	return rewrites, nil
}

// fixedNames returns a test for the names of tasks that a learner does not choose: those that the guide
// quotes, that the starter has, or that a command or another file refers to.
func fixedNames(lab *labs.Lab, guide labs.Guide, starter, solution labs.Files, file string) func(string) bool {
	prose, code := guide.Intro, ""
	for _, step := range lab.Steps {
		prose += "\n" + guide.Sections[step.ID]
		code += "\n" + step.Run
	}
	for _, given := range starter {
		prose += "\n" + plaintext.Decode(given.Data)
	}
	for name, other := range solution {
		if name != file {
			code += "\n" + plaintext.Decode(other.Data)
		}
	}
	return func(name string) bool {
		name = regexp.QuoteMeta(name)
		quoted := regexp.MustCompile("(?m)[`\"'*“「]" + name + "[`\"'*”」]|name: " + name + `\s*$`)
		referred := regexp.MustCompile(`(?m)(notify:.*|start-at-task.*|^\s*- ["']?)` + name)
		return quoted.MatchString(prose) || referred.MatchString(code)
	}
}

// respellOptions gives the options of Ansible and OpenTofu commands in their other spelling.
func respellOptions(text string) string {
	shortAndLong := [][2]string{{"-i", "--inventory"}, {"-e", "--extra-vars"}, {"-l", "--limit"}, {"-C", "--check"}, {"-D", "--diff"}, {"-b", "--become"}}
	command := regexp.MustCompile(`(?m)^[ \t]*(ansible|ansible-playbook|ansible-inventory|tofu|terraform) [^\n|;&'"$#` + "`" + `]*`)
	return command.ReplaceAllStringFunc(text, func(line string) string {
		words := strings.Split(line, " ")
		for i, word := range words {
			if !strings.HasPrefix(strings.TrimSpace(line), "ansible") {
				if strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--") && !strings.HasPrefix(word, "-chdir") && len(word) > 2 {
					words[i] = "-" + word
				}
				continue
			}
			for _, pair := range shortAndLong {
				if k := slices.Index(pair[:], word); k >= 0 {
					words[i] = pair[1-k]
				}
			}
		}
		return strings.Join(words, " ")
	})
}
