package main

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"labctl/internal/author/scaffold"
	"labctl/internal/base/term"
	"labctl/internal/class/submission"
	"labctl/labs"
)

// handout is a learner's copy of a lab or a course, and what to tell of it.
type handout struct {
	name    string
	files   labs.Files
	remarks []string
}

func exportCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "export LAB_OR_COURSE DIR_OR_ZIP",
		Short: "Write a learner's copy: no solution, alternatives, mistakes or hidden checks",
		Long: "Export writes lab.toml less its hidden checks, the guides and the files they link to, the starter and the nodes' files.\n" +
			"For a course it does so for each lab. A folder must be new or empty, but for .git; a zip replaces only an earlier export.\n" +
			"Learners start from the copy; you grade with your own.",
		Example:           "  labctl export ./my-lab handout/my-lab\n  labctl export ./my-course spring.zip",
		Args:              arguments(2, 2),
		ValidArgsFunction: completeLab,
		RunE: func(cmd *cobra.Command, args []string) error {
			copyOf := handoutOfLab
			if labs.IsCourse(args[0]) {
				copyOf = handoutOfCourse
			}
			h, err := copyOf(args[0])
			if err != nil {
				return err
			}
			if err := h.write(args[1]); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Wrote a learner's copy of %s to %s.\n", term.Line(h.name), term.Line(args[1]))
			for _, remark := range h.remarks {
				fmt.Fprintln(cmd.OutOrStdout(), term.Line(remark))
			}
			return nil
		},
	}
}

func (h handout) write(target string) error {
	switch {
	case strings.EqualFold(filepath.Ext(target), ".zip"):
		return scaffold.WriteZip(target, h.name, h.files)
	case submission.IsArchive(target):
		return fmt.Errorf("labctl cannot write %s: name a folder, or a file that ends in .zip.", target)
	}
	return scaffold.Write(target, h.files)
}

func handoutOfLab(nameOrDir string) (handout, error) {
	lab, err := labs.Find(nameOrDir, labs.Options{})
	if err != nil {
		return handout{}, err
	}
	files, err := lab.Export()
	if err != nil {
		return handout{}, err
	}
	return handout{lab.Name, files, exportRemarks(lab, files, "")}, nil
}

func handoutOfCourse(nameOrDir string) (handout, error) {
	course, err := labs.FindCourse(nameOrDir, labs.Options{})
	if err != nil {
		return handout{}, err
	}
	h := handout{name: course.Name}
	if h.files, err = course.Export(); err != nil {
		return handout{}, err
	}
	for _, entry := range course.Labs {
		if remarks := exportRemarks(entry.Lab, h.files, entry.Lab.Name+"/"); remarks != nil {
			h.remarks = append(h.remarks, entry.Lab.Name+": "+strings.Join(remarks, " "))
		}
	}
	return h, nil
}

// exportRemarks tells what a lab's copy lacks. Its files are those that start with prefix.
func exportRemarks(lab *labs.Lab, copied labs.Files, prefix string) (remarks []string) {
	entries, _ := fs.ReadDir(lab.FS, ".")
	paths := copied.Paths()
	var left []string
	for _, entry := range entries {
		if !slices.ContainsFunc(paths, func(name string) bool { return strings.HasPrefix(name+"/", prefix+entry.Name()+"/") }) {
			left = append(left, entry.Name())
		}
	}
	if left != nil {
		remarks = append(remarks, "Left out: "+strings.Join(left, ", ")+".")
	}
	if note := lab.ExportedHiddenNote(); note != "" {
		remarks = append(remarks, "Learners are told: "+note)
	}
	return remarks
}
